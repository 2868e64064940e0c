#include "planner/inspection.h"

#include <algorithm>
#include <iterator>

#include "algebra/properties.h"
#include "catalog/partitioning.h"
#include "functions/casts.h"

namespace sluice {

std::vector<const Scan*> scans_of(const Plan& plan) {
  std::vector<const Scan*> scans;
  for_each_node(plan, [&](const Plan& node) {
    if (const auto* scan = node->as<Scan>()) scans.push_back(scan);
  });
  return scans;
}

const Source* first_source(const Plan& plan) {
  if (const auto* scan = plan->as<Scan>()) return scan->table->source.get();
  for (const Plan& input : plan->inputs) {
    if (const Source* source = first_source(input)) return source;
  }
  return nullptr;
}

const Source* only_source(const Plan& plan) {
  const Source* source = first_source(plan);
  const auto is_elsewhere = [&](const Plan& node) {
    return node->as<Scan>() != nullptr && node->as<Scan>()->table->source.get() != source;
  };
  return contains_node(plan, is_elsewhere) ? nullptr : source;
}

const Plan& below_filters(const Plan& plan) {
  return plan->as<Filter>() != nullptr ? below_filters(plan->input()) : plan;
}

std::vector<Expr> filter_terms(const Plan& plan) {
  std::vector<Expr> terms;
  for (Plan node = plan; node->as<Filter>() != nullptr; node = node->input()) {
    for (const Expr& term : conjuncts(node->as<Filter>()->predicate)) terms.push_back(term);
  }
  return terms;
}

const Scan* filtered_scan(const Plan& plan) { return below_filters(plan)->as<Scan>(); }

std::optional<ColumnId> column_at(const Scan& scan, int position) {
  const auto found = std::find(scan.positions.begin(), scan.positions.end(), position);
  return found == scan.positions.end() ? std::nullopt : std::optional(scan.columns[found - scan.positions.begin()].id);
}

bool is_column(const Expr& expr, ColumnId id) { return expr->kind == ExprKind::Column && expr->index == id; }

bool has_term(const std::vector<Expr>& terms, const Expr& wanted) {
  return std::ranges::any_of(terms, [&](const Expr& term) { return same_expr(term, wanted); });
}

bool is_null_constant(const Expr& expr) { return expr->kind == ExprKind::Constant && expr->value.is_null(); }

bool is_key_filter(const Expr& term) { return term->kind == ExprKind::KeyFilter; }

bool lists_values(const Expr& term) {
  if (term->kind == ExprKind::InList) return true;
  return (term->kind == ExprKind::Compare || term->kind == ExprKind::AnyOf) && term->op == CompareOp::Equal &&
         term->function == nullptr;
}

bool varies_between_runs(const Expr& expr) { return expr->kind != ExprKind::Constant && is_fixed(expr); }

const Expr& without_relabelling(const Expr& expr) {
  if (expr->kind != ExprKind::Cast) return expr;
  const Expr& inner = expr->arguments[0];
  return is_relabel(inner->type, expr->type) && compares_as(inner->type, expr->type) ? without_relabelling(inner)
                                                                                     : expr;
}

bool is_leak_proof(const Expr& expr) { return !can_fail(expr) && !is_volatile(expr); }

bool is_barrier(const Plan& plan) { return plan->as<Limit>() != nullptr && plan->as<Limit>()->barrier; }

ColumnSet united(ColumnSet left, const ColumnSet& right) {
  left.insert(right.begin(), right.end());
  return left;
}

std::vector<Column> columns_among(const std::vector<Column>& columns, const ColumnSet& needed) {
  std::vector<Column> kept;
  std::copy_if(columns.begin(), columns.end(), std::back_inserter(kept),
               [&](Column column) { return needed.contains(column.id); });
  return kept;
}

}  // namespace sluice
