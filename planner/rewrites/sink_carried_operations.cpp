// Before: Project[a.addr::text](Join(a, b))    After: Project[t](Join(Project[t := addr::text](a), b))
// Only its source has the operators of a carried type, so they are computed on the table, before it meets another,
// and apart from any work that the source may be unable to do.
// Must not fire on: an expression over two tables; one that is not NULL for the padded rows of an outer join.

#include "algebra/properties.h"
#include "planner/inspection.h"
#include "planner/placement/source_only.h"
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

class Sinker {
 public:
  Sinker(Plan plan, RewriteContext& context) : plan_(std::move(plan)), context_(context), inputs_(plan_->inputs) {}

  Plan run() {
    Operator op = map_expressions(plan_->op, [&](const Expr& expr) { return sink(expr, /*guarded=*/false); });
    return inputs_ == plan_->inputs ? plan_ : make_plan(std::move(op), std::move(inputs_));
  }

 private:
  // Outermost first. Arithmetic that a CASE guards stays there, since it can fail on the other rows.
  Expr sink(const Expr& expr, bool guarded) {
    const bool is_arithmetic = expr->arguments.size() > 1 && !expr->type.is(TypeId::Bool);
    if (needs_source(expr) && !is_fixed(expr)) {
      if (guarded && is_arithmetic) return expr;
      if (const Expr column = computed_below(expr)) return column;
    }
    std::vector<Expr> arguments;
    arguments.reserve(expr->arguments.size());
    for (const Expr& argument : expr->arguments)
      arguments.push_back(sink(argument, guarded || expr->kind == ExprKind::Case));
    return with_arguments(expr, std::move(arguments));
  }

  Expr computed_below(const Expr& expr) {
    const ColumnSet read = columns_read(expr);
    const Assignment value{context_.columns.make(expr->type, "computed at the source"), expr};
    for (Plan& input : inputs_) {
      if (!is_subset(read, ids_of(input->output))) continue;
      const Plan wider = is_null_without(expr, read) || (inputs_.size() == 1 && filtered_scan(input) != nullptr)
                             ? with_value(input, value)
                             : nullptr;
      if (!wider) continue;
      input = wider;
      return column_ref(value.column);
    }
    return nullptr;
  }

  Plan plan_;
  RewriteContext& context_;
  std::vector<Plan> inputs_;
};

// Whether a term has both what only the source can do and a call that it may lack.
bool is_mixed(const Expr& term) {
  return contains(term, needs_source) &&
         contains(term, [](const Expr& part) { return part->kind == ExprKind::Call && !needs_source(part); });
}

Plan sink(const Plan& plan, RewriteContext& context) {
  if (!source_only_use(plan->op)) return plan;
  const auto* filter = plan->as<Filter>();
  if (filter == nullptr || filtered_scan(plan) == nullptr) return Sinker(plan, context).run();
  // The other terms stay on the table.
  std::vector<Expr> mixed;
  std::vector<Expr> others;
  for (const Expr& term : conjuncts(filter->predicate)) (is_mixed(term) ? mixed : others).push_back(term);
  if (mixed.empty()) return plan;
  return Sinker(filtered(filtered(plan->input(), conjunction(others)), conjunction(mixed)), context).run();
}

}  // namespace

Plan sink_carried_operations(const Plan& plan, RewriteContext& context) {
  return rewrite_upwards(plan, [&](const Plan& node) { return sink(node, context); });
}

}  // namespace sluice
