#include "planner/estimates/required_filters.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "core/error.h"
#include "planner/estimates/source_work.h"

namespace sluice {

std::optional<std::string> missing_filter(const Plan& plan, const std::vector<Expr>& keys) {
  const Scan& scan = *filtered_scan(plan);
  const auto patterns = scan.table->source ? access_patterns(*scan.table) : std::vector<std::vector<int>>();
  if (patterns.empty()) return std::nullopt;
  const ColumnSet own = ids_of(scan.columns);
  std::vector<Expr> given = keys;
  for (Plan node = plan; node->as<Filter>() != nullptr; node = node->input()) {
    for (const Expr& term : conjuncts(node->as<Filter>()->predicate)) {
      const bool equates =
          term->kind == ExprKind::InList ||
          ((term->kind == ExprKind::Compare || term->kind == ExprKind::AnyOf) && term->op == CompareOp::Equal);
      if (term->kind == ExprKind::KeyFilter) given.insert(given.end(), term->arguments.begin(), term->arguments.end());
      if (equates && !intersects(columns_read(term->arguments[1]), own)) given.push_back(term->arguments[0]);
    }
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
  return contains_node(plan, [](const Plan& node) {
    const auto* scan = node->as<Scan>();
    return scan != nullptr && scan->table->source && !access_patterns(*scan->table).empty();
  });
}

}  // namespace sluice
