// What EXPLAIN shows of a write.

#include <absl/strings/str_join.h>

#include "core/codec.h"
#include "core/text/identifier.h"
#include "gateway/writes/write_run.h"
#include "pushdown/writes/row_statements.h"
#include "pushdown/writes/write_text.h"

namespace sluice {
namespace {

using Kind = WriteStatement::Kind;
using Details = std::vector<std::pair<std::string, std::string>>;

void add_parameters(const SourceQuery& query, Details& details) {
  const auto write = [](std::string* out, const Value& value) {
    *out += value.is_null() ? "NULL" : quote_literal(to_text(value));
  };
  if (!query.parameters.empty())
    details.emplace_back("Source Parameters", absl::StrJoin(query.parameters, ", ", write));
}

// Each is shown for one row.
void add_row_statements(const BoundWrite& write, const SourceQuery& conflict, Details& details) {
  const Batch row{{}, 1};
  const WriteDialect dialect = write_dialect(*write.table->source);
  const bool updates = !write.updated.empty();
  const bool changes = updates || write.kind == Kind::Delete;
  if (changes && write.identity == RowIdentity::None) return;
  if (changes && dialect != WriteDialect::Sqlite) {
    const bool locks_all = write.identity == RowIdentity::WholeRow;
    details.emplace_back("Lock SQL", (locks_all ? lock_table_statement(*write.table) : lock_statement(write, row)).sql);
  }
  if (write.kind == Kind::Insert) details.emplace_back("Source SQL", insert_statement(write, row, conflict).sql);
  if (write.kind == Kind::Insert && can_copy(write)) details.emplace_back("Bulk SQL", copy_statement(write).sql);
  if (updates)
    details.emplace_back(write.kind == Kind::Insert ? "Conflict SQL" : "Source SQL", update_statement(write, row).sql);
  if (write.kind == Kind::Delete) details.emplace_back("Source SQL", delete_statement(write, row).sql);
  if (write.returning && !returns_rows(write, write.kind))
    details.emplace_back("Returning SQL", read_back_statement(write, write.kind, row).sql);
}

}  // namespace

ExplainedWrite WriteRun::describe() const {
  const Table& table = *write_.table;
  ExplainedWrite write{write_.kind == Kind::Insert   ? "Insert"
                       : write_.kind == Kind::Update ? "Update"
                                                     : "Delete",
                       table.name};
  write.rows = count_;
  if (!table.source) return write;
  write.details.emplace_back("Target Source", table.source->name);
  if (whole_.query) {
    write.details.emplace_back("Source SQL", whole_.query->sql);
    add_parameters(*whole_.query, write.details);
    return write;
  }
  add_row_statements(write_, conflict_clause_, write.details);
  if (write_.kind != Kind::Insert) write.details.emplace_back("Not Sent Whole", whole_.reason);
  return write;
}

}  // namespace sluice
