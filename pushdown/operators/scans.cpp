

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "catalog/native_query.h"
#include "pushdown/operators/operators.h"

namespace sluice::pushdown {
namespace {

bool leads_index(const Table& table, int position) {
  return std::ranges::any_of(table.indexes, [&](const Index& index) {
    return index.ordered && !index.columns.empty() && index.columns.front() == position;
  });
}

}  // namespace

Block translate_scan(Scope& scope, const Scan& scan) {
  const Capabilities& capabilities = scope.capabilities;
  const Table& table = *scan.table;
  if (!table.source || table.source->name != scope.context.source.name) throw Refusal{table.name + " is not its table"};
  if (is_native(table) || is_native(scope.context.source)) throw Refusal{"a native query is sent as it is written"};
  scope.count_table();
  const std::string alias = scope.next_alias();
  for (std::size_t i = 0; i < scan.columns.size(); ++i) {
    const TableColumn& column = table.columns[scan.positions[i]];
    StoredColumn stored{absl::StrCat(alias, ".", capabilities.identifier(column.name)),
                        &table,
                        &column,
                        capabilities.rule_for(column),
                        leads_index(table, scan.positions[i]),
                        capabilities.searchability(table, column)};
    scope.columns.insert_or_assign(scan.columns[i].id,
                                   column_operand(capabilities, std::move(stored), !column.not_null));
  }
  Block block{absl::StrCat(capabilities.table_name(table), " ", alias)};
  if (scope.reads_one_table && capabilities.profile.splits_scans) block.paged_table = alias;
  return block;
}

}  // namespace sluice::pushdown
