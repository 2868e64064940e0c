#include "planner/explain/statistics_warnings.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <set>

#include "algebra/traversal.h"
#include "catalog/native_query.h"
#include "catalog/statistics.h"
#include "core/error.h"
#include "planner/estimates/estimate.h"
#include "planner/inspection.h"

namespace sluice {
namespace {

// The least warning level at which an operator's groups of columns are reported.
std::int64_t group_level(const Plan& plan) {
  if (plan->as<Filter>() != nullptr) return 2;
  return plan->as<Join>() != nullptr ? 3 : 4;
}

ColumnSet columns_that_shape(const Plan& plan, bool equalities_only) {
  if (const auto* aggregate = plan->as<Aggregate>()) return columns_read(Aggregate{aggregate->keys});
  if (plan->as<Filter>() == nullptr && plan->as<Join>() == nullptr) return {};
  ColumnSet columns;
  for_each_expression(plan->op, [&](const Expr& predicate) {
    for (const Expr& term : conjuncts(predicate)) {
      if (!equalities_only || (term->kind == ExprKind::Compare && term->op == CompareOp::Equal))
        columns.merge(columns_read(term));
    }
  });
  return columns;
}

std::vector<int> positions_of(const Scan& scan, const ColumnSet& columns) {
  std::vector<int> positions;
  for (std::size_t i = 0; i < scan.columns.size(); ++i) {
    if (columns.contains(scan.columns[i].id)) positions.push_back(scan.positions[i]);
  }
  std::sort(positions.begin(), positions.end());
  return positions;
}

bool is_known(const Table& table, const std::vector<int>& positions) {
  const auto is_key = [&](const Index& index) {
    return index.unique && std::all_of(index.columns.begin(), index.columns.end(), [&](int column) {
             return std::count(positions.begin(), positions.end(), column) > 0;
           });
  };
  if (!table.statistics) return false;
  if (std::any_of(table.indexes.begin(), table.indexes.end(), is_key)) return true;
  if (positions.size() > 1) return distinct_together(*table.statistics, positions).has_value();
  return !table.statistics->columns.empty() && table.statistics->columns[positions[0]].distinct;
}

}  // namespace

std::vector<std::string> statistics_warnings(const Plan& plan, const Settings& settings) {
  const std::int64_t level = settings.integer("hist_missing_stats_warning_level");
  const auto fewest_rows = static_cast<double>(settings.integer("hist_rowcount_requiring_stats"));
  std::vector<const Scan*> scans = scans_of(plan);
  std::erase_if(scans, [&](const Scan* scan) {
    const Table& table = *scan->table;
    return !table.source || is_native(table) ||
           (table.statistics && table.statistics->rows && *table.statistics->rows <= fewest_rows);
  });
  if (level == 0 || scans.empty()) return {};

  std::set<std::string> warnings;
  const auto check = [&](const Table& table, const std::vector<int>& positions) {
    if (is_known(table, positions)) return;
    const auto name = [&](std::string* out, int position) { *out += table.columns[position].name; };
    warnings.insert(
        fmt::format("no statistics for ({}) of {}.{}", absl::StrJoin(positions, ", ", name), table.schema, table.name));
  };
  for_each_node(plan, [&](const Plan& node) {
    const ColumnSet shaping = columns_that_shape(node, false);
    for (const Scan* scan : scans) {
      for (const int position : positions_of(*scan, shaping)) check(*scan->table, {position});
      if (level < group_level(node) || shaping.size() < 2) continue;
      if (const std::vector<int> group = positions_of(*scan, columns_that_shape(node, true)); group.size() > 1)
        check(*scan->table, group);
    }
  });
  return {warnings.begin(), warnings.end()};
}

}  // namespace sluice
