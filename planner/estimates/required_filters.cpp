#include "planner/estimates/required_filters.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "core/error.h"
#include "planner/inspection.h"
#include "pushdown/source_profile.h"

namespace sluice {

std::optional<std::string> missing_filter(const Plan& plan, const std::vector<Expr>& keys) {
  const Scan& scan = *filtered_scan(plan);
  const auto patterns = scan.table->source ? access_patterns(*scan.table) : std::vector<std::vector<int>>();
  if (patterns.empty()) return std::nullopt;
  const ColumnSet own = ids_of(scan.columns);
  std::vector<Expr> given = keys;
  for (const Expr& term : filter_terms(plan)) {
    if (is_key_filter(term)) given.insert(given.end(), term->arguments.begin(), term->arguments.end());
    if (lists_values(term) && !intersects(columns_read(term->arguments[1]), own)) given.push_back(term->arguments[0]);
  }

  std::vector<std::string> choices;
  for (const std::vector<int>& pattern : patterns) {
    std::vector<std::string> missing;
    for (const int position : pattern) {
      const auto is_it = [&](const Expr& expr) {
        return expr->kind == ExprKind::Column && expr->index == column_at(scan, position);
      };
      if (std::none_of(given.begin(), given.end(), is_it))
        missing.push_back(quoted(scan.table->columns[position].name));
    }
    if (missing.empty()) return std::nullopt;
    choices.push_back(absl::StrJoin(missing, " and "));
  }
  return absl::StrJoin(choices, ", or on ");
}

bool has_required_filters(const Plan& plan) {
  return std::ranges::any_of(
      scans_of(plan), [](const Scan* scan) { return scan->table->source && !access_patterns(*scan->table).empty(); });
}

}  // namespace sluice
