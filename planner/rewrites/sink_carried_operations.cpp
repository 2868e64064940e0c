// Before: Project[a.addr::text](Join(a, b))    After: Project[t](Join(Project[t := addr::text](a), b))
// Only its source has the operators of a carried type, so they are computed on the table, before it meets another,
// and apart from any work that the source may be unable to do.
// Must not fire on: an expression over two tables; one that is not NULL for the padded rows of an outer join;
// one that can fail, where a CASE guards it or its source can run the whole query.

#include <absl/strings/ascii.h>

#include "algebra/properties.h"
#include "functions/function.h"
#include "planner/inspection.h"
#include "planner/placement/source_only.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

bool is_ordinary_call(const Expr& expr) { return expr->kind == ExprKind::Call && !needs_source(expr); }

// Of the operations on carried types, only arithmetic and the making of a value can.
bool fails_on_some_rows(const Expr& expr) {
  return contains(expr, [](const Expr& part) {
    if (is_fixed(part)) return false;
    if (!needs_source(part)) return can_fail(part);
    const bool computes = part->kind == ExprKind::Call && !part->type.is(TypeId::Bool);
    return computes && (part->arguments.size() > 1 || part->arguments[0]->type.id != TypeId::Carried);
  });
}

// Whether one source has all its tables, and nothing is called that it may lack. It has the operators.
bool can_run_whole_at_source(const Plan& plan) {
  const auto is_named_call = [](const Expr& expr) {
    return is_ordinary_call(expr) && absl::ascii_isalpha(expr->function->name.front());
  };
  return only_source(plan) != nullptr && !contains_node(plan, [&](const Plan& node) {
           bool calls = false;
           for_each_expression(node->op, [&](const Expr& expr) { calls = calls || contains(expr, is_named_call); });
           return calls;
         });
}

bool is_over_one_table(const Plan& plan) {
  if (plan->as<Filter>() != nullptr || plan->as<Project>() != nullptr) return is_over_one_table(plan->input());
  return plan->as<Scan>() != nullptr;
}

// The plan, giving one more column. Null if the value cannot be computed on one table.
Plan with_value(const Plan& plan, const Assignment& value) {
  if (filtered_scan(plan) != nullptr) return extended(plan, {value});
  // A table's own filter may be its row policy, and an error would tell of the rows that this hides.
  if (plan->as<Filter>() != nullptr && is_over_one_table(plan) && fails_on_some_rows(value.value)) return nullptr;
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
    const bool guarded = can_run_whole_at_source(plan_);
    Operator op = map_expressions(plan_->op, [&](const Expr& expr) { return sink(expr, guarded); });
    return inputs_ == plan_->inputs ? plan_ : make_plan(std::move(op), std::move(inputs_));
  }

 private:
  // Outermost first. What is guarded and can fail stays, since it would meet rows that were to be kept from it.
  Expr sink(const Expr& expr, bool guarded) {
    if (needs_source(expr) && !is_fixed(expr)) {
      if (guarded && fails_on_some_rows(expr)) return expr;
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
bool is_mixed(const Expr& term) { return contains(term, needs_source) && contains(term, is_ordinary_call); }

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
