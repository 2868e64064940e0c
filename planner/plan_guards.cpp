#include "planner/plan_guards.h"

#include <algorithm>

#include "algebra/properties.h"
#include "functions/function.h"
#include "planner/estimates/estimator.h"
#include "planner/inspection.h"

namespace sluice {
namespace {

bool is_parameter(const Expr& expr) { return expr->kind == ExprKind::Parameter; }

// A comparison of a plain value with parameters is planned alike whatever they are.
bool is_generic_comparison(const Expr& expr) {
  const bool compares =
      expr->kind == ExprKind::Compare || expr->kind == ExprKind::InList || expr->kind == ExprKind::AnyOf;
  if (!compares || expr->function != nullptr) return false;
  return std::all_of(expr->arguments.begin(), expr->arguments.end(),
                     [](const Expr& operand) {
                       const bool changes_type = (operand->kind == ExprKind::Cast || operand->kind == ExprKind::Call) &&
                                                 !is_string(operand->type);
                       return is_fixed(operand) || (!changes_type && !contains(operand, is_parameter));
                     }) &&
         !is_fixed(expr);
}

bool depends_on_value(const Expr& term, const Estimate& input) {
  if (!contains(term, is_parameter)) return false;
  const ColumnEstimate* column = term->arguments.empty() ? nullptr : input.find(term->arguments[0]);
  if (column == nullptr || term->kind != ExprKind::Compare || term->op != CompareOp::Equal) return true;
  return column->statistics != nullptr && !column->statistics->common_values.empty();
}

double rows_left(const Expr& predicate, const Estimate& input, std::span<const Value> parameters) {
  // Below this many rows, all plans are quick.
  constexpr double kFewRows = 100;
  const EvalContext session;
  return kFewRows + input.rows * selectivity(predicate, input, {{session, parameters}});
}

}  // namespace

Expr PlanGuards::pin(const Expr& expr, const PlanRequest& request) {
  if (is_parameter(expr) && expr->index < request.parameters.size()) {
    const Value& value = request.parameters[expr->index];
    pinned_.emplace_back(expr->index, value);
    return constant(value.is_null() ? Value::null(expr->type) : Value(expr->type, value.datum()));
  }
  if (!request.single_use && is_generic_comparison(expr)) return expr;
  ExprNode node = *expr;
  for (Expr& argument : node.arguments) argument = pin(argument, request);
  if (node.subquery) node.subquery = pin_parameters(node.subquery, request);
  return node.arguments == expr->arguments && node.subquery == expr->subquery ? expr : make_expr(std::move(node));
}

Plan PlanGuards::pin_parameters(const Plan& plan, const PlanRequest& request) {
  if (request.parameters.empty()) return plan;
  return map_plan_expressions(plan, [&](const Expr& expr) { return pin(expr, request); });
}

void PlanGuards::watch_filters(const Plan& plan, const PlanRequest& request) {
  if (request.parameters.empty()) return;
  for_each_node(plan, [&](const Plan& node) {
    const Scan* scan = node->as<Filter>() != nullptr ? node->input()->as<Scan>() : nullptr;
    if (scan == nullptr || !scan->table->statistics) return;
    Estimate input = estimate_scan(*scan);
    std::vector<Expr> terms = conjuncts(node->as<Filter>()->predicate);
    // Without the session, which a guard does not have, only these can be estimated.
    const auto needs_session = [](const Expr& part) {
      return part->function != nullptr && part->function->volatility != Immutable;
    };
    std::erase_if(terms, [&](const Expr& term) { return contains(term, needs_session); });
    if (std::none_of(terms.begin(), terms.end(), [&](const Expr& term) { return depends_on_value(term, input); }))
      return;
    const Expr predicate = conjunction(terms);
    const double rows = rows_left(predicate, input, request.parameters);
    filters_.push_back({scan->table, std::move(input), predicate, rows});
  });
}

void PlanGuards::watch_partitions(const std::vector<PartitionChoice>& choices) {
  std::copy_if(choices.begin(), choices.end(), std::back_inserter(partitions_),
               [&](const PartitionChoice& choice) { return contains(choice.filter.predicate, varies_between_runs); });
}

bool PlanGuards::hold_for(const PlanRequest& request) const {
  if (could_delegate_ && could_delegate_ != (request.catalog != nullptr)) return false;
  const Bindings bindings{request.session, request.parameters};
  const auto is_same = [&](const PartitionChoice& choice) {
    return choice.filter.possible_partitions(bindings) == choice.possible;
  };
  if (!std::all_of(partitions_.begin(), partitions_.end(), is_same)) return false;
  const std::span<const Value> parameters = bindings.parameters;
  constexpr double kTolerance = 3;
  return std::all_of(pinned_.begin(), pinned_.end(),
                     [&](const auto& pinned) { return pinned.second.identical(parameters[pinned.first]); }) &&
         std::all_of(filters_.begin(), filters_.end(), [&](const WatchedFilter& filter) {
           const double rows = rows_left(filter.predicate, filter.input, parameters);
           return rows < filter.rows * kTolerance && filter.rows < rows * kTolerance;
         });
}

}  // namespace sluice
