// Before: Project[a.addr::text](Join(a, b))    After: Project[t](Join(Project[t := addr::text](a), b))
// Only its source has the operators of a carried type, so they are computed on the table, before it meets another.
// Must not fire on: an expression over two tables; one that is not NULL for the padded rows of an outer join.

#include "algebra/properties.h"
#include "planner/inspection.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

// The plan, giving one more column. Null if the value cannot be computed on one table.
Plan with_value(const Plan& plan, const Assignment& value) {
  if (filtered_scan(plan) != nullptr) return extended(plan, {value});
  const auto* aggregate = plan->as<Aggregate>();
  const bool is_passable = plan->as<Filter>() != nullptr || plan->as<Project>() != nullptr ||
                           plan->as<Join>() != nullptr || plan->as<Sort>() != nullptr ||
                           (plan->as<Limit>() != nullptr && !is_barrier(plan)) || plan->as<Window>() != nullptr ||
                           plan->as<Expand>() != nullptr || (aggregate != nullptr && aggregate->grouping_sets.empty());
  const ColumnSet read = columns_read(value.value);
  std::vector<Plan> inputs = plan->inputs;
  for (Plan& input : inputs) {
    if (!is_passable || !is_subset(read, ids_of(input->output))) continue;
    input = with_value(input, value);
    if (!input) return nullptr;
    Operator op = plan->op;
    const Assignment passed{value.column, column_ref(value.column)};
    if (auto* project = std::get_if<Project>(&op)) project->columns.push_back(passed);
    if (auto* groups = std::get_if<Aggregate>(&op)) groups->keys.push_back(passed);
    return make_plan(std::move(op), std::move(inputs));
  }
  return nullptr;
}

Plan sink(const Plan& plan, RewriteContext& context) {
  if (plan->inputs.empty() || (plan->inputs.size() == 1 && filtered_scan(plan->input()) != nullptr)) return plan;
  std::vector<Plan> inputs = plan->inputs;
  const auto sink_node = [&](const Expr& expr) {
    if (!needs_source(expr) || is_fixed(expr) || !is_null_without(expr, columns_read(expr))) return expr;
    const Assignment value{context.columns.make(expr->type, "computed at the source"), expr};
    for (Plan& input : inputs) {
      const Plan wider = is_subset(columns_read(expr), ids_of(input->output)) ? with_value(input, value) : nullptr;
      if (!wider) continue;
      input = wider;
      return column_ref(value.column);
    }
    return expr;
  };
  Operator op = map_expressions(plan->op, [&](const Expr& expr) { return transform(expr, sink_node); });
  return inputs == plan->inputs ? plan : make_plan(std::move(op), std::move(inputs));
}

}  // namespace

Plan sink_carried_operations(const Plan& plan, RewriteContext& context) {
  return rewrite_upwards(plan, [&](const Plan& node) { return sink(node, context); });
}

}  // namespace sluice
