// Before: Join[x = b.k](Project[x := a.k + 1](a), b)    After: Project[x := a.k + 1, ...](Join[a.k + 1 = b.k](a, b))
// This merges subqueries in FROM into their query, so that their tables take part in its join order.
// Must not fire on: a volatile value; a value such as 1 on the side of an outer join that is padded with NULLs.

#include <algorithm>

#include "algebra/properties.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

bool stays_null_when_padded(const Plan& project) {
  const ColumnSet input = ids_of(project->input()->output);
  const auto& columns = project->as<Project>()->columns;
  return std::all_of(columns.begin(), columns.end(),
                     [&](const Assignment& item) { return is_null_without(item.value, input); });
}

bool accepts_values_from(const Plan& plan, std::size_t side) {
  if (const auto* join = plan->as<Join>()) {
    if (join->lateral) return false;
    const bool is_padded =
        join->kind == JoinKind::Full || (side == 1 && (join->kind == JoinKind::Left || join->kind == JoinKind::Single));
    return !is_padded || stays_null_when_padded(plan->inputs[side]);
  }
  if (const auto* aggregate = plan->as<Aggregate>()) {
    return std::all_of(aggregate->calls.begin(), aggregate->calls.end(),
                       [](const AggregateCall& call) { return call.order.empty(); });
  }
  return plan->as<Filter>() != nullptr || plan->as<Project>() != nullptr;
}

Plan pull_up(const Plan& plan) {
  std::vector<Plan> inputs = plan->inputs;
  Substitution values;
  for (std::size_t side = 0; side < inputs.size(); ++side) {
    const auto* project = inputs[side]->as<Project>();
    if (project == nullptr || !accepts_values_from(plan, side)) continue;
    std::vector<Expr> readers;
    for_each_expression(plan->op, [&](const Expr& expr) { readers.push_back(expr); });
    if (!can_inline(project->columns, readers)) continue;
    values.merge(substitution_of(project->columns));
    inputs[side] = plan->inputs[side]->input();
  }
  if (inputs == plan->inputs) return plan;

  const auto inlined = [&](const Expr& expr) { return substitute(expr, values); };
  Plan merged = make_plan(map_expressions(plan->op, inlined), std::move(inputs));
  if (plan->as<Project>() != nullptr || plan->as<Aggregate>() != nullptr || values.empty()) return merged;
  return make_plan(map_expressions(Project{passed_on(plan->output)}, inlined), {merged});
}

}  // namespace

Plan pull_up_projections(const Plan& plan, RewriteContext& /*context*/) { return rewrite_upwards(plan, pull_up); }

}  // namespace sluice
