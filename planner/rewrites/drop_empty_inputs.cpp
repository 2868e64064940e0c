// Before: Join(a, Filter[false](b))    After: no rows
// Tools probe tables with WHERE 1 <> 1 and LIMIT 0, and no source need hear of that.
// Must not fire on: an aggregate that gives a row for no input.

#include <algorithm>

#include "algebra/properties.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

bool is_empty(const Plan& plan) { return plan->as<Values>() != nullptr && plan->as<Values>()->rows.empty(); }

bool is_never_true(const Expr& predicate) {
  const std::vector<Expr> terms = conjuncts(predicate);
  return std::any_of(terms.begin(), terms.end(), [](const Expr& term) { return term->kind == ExprKind::Constant; });
}

Plan drop_from_join(const Plan& plan, const Join& join) {
  const Plan& left = plan->inputs[0];
  const Plan& right = plan->inputs[1];
  if (join.kind == JoinKind::Full) return plan;
  if (is_empty(left)) return no_rows(plan->output);
  if (!is_empty(right) && !is_never_true(join.condition)) return plan;
  switch (join.kind) {
    case JoinKind::Anti: return left;
    case JoinKind::Mark: return extended(left, {{join.mark, boolean(false)}});
    case JoinKind::Left:
    case JoinKind::Single: return extended(left, nulls_for(right->output));
    default: return no_rows(plan->output);
  }
}

Plan drop_from_union(const Plan& plan, const SetOp& set) {
  SetOp kept{set.kind, set.all, set.columns, {}};
  std::vector<Plan> inputs;
  for (std::size_t i = 0; i < plan->inputs.size(); ++i) {
    if (is_empty(plan->inputs[i])) continue;
    inputs.push_back(plan->inputs[i]);
    kept.input_columns.push_back(set.input_columns[i]);
  }
  if (inputs.empty()) return no_rows(plan->output);
  if (inputs.size() > 1) return make_plan(std::move(kept), std::move(inputs));
  const Substitution fed = substitution_of(kept, 0);
  Project project;
  for (const Column column : set.columns) project.columns.push_back({column, fed.at(column.id)});
  return make_plan(std::move(project), std::move(inputs));
}

Plan drop(const Plan& plan) {
  if (const auto* join = plan->as<Join>()) return drop_from_join(plan, *join);
  if (const auto* set = plan->as<SetOp>(); set != nullptr && set->kind == SetOpKind::Union)
    return drop_from_union(plan, *set);
  if (plan->inputs.size() != 1) return plan;
  const auto* aggregate = plan->as<Aggregate>();
  if (aggregate != nullptr && (aggregate->keys.empty() || !aggregate->grouping_sets.empty())) return plan;
  const auto* filter = plan->as<Filter>();
  const auto* limit = plan->as<Limit>();
  // A bad LIMIT is an error even without rows.
  if (limit != nullptr && !rows_needed(*limit)) return plan;
  const bool gives_nothing = is_empty(plan->input()) || (filter != nullptr && is_never_true(filter->predicate)) ||
                             (limit != nullptr && constant_count(limit->count) == 0);
  return gives_nothing ? no_rows(plan->output) : plan;
}

}  // namespace

Plan drop_empty_inputs(const Plan& plan, RewriteContext& /*context*/) { return rewrite_upwards(plan, drop); }

}  // namespace sluice
