// Before: Filter[k = 1 AND 1/x > 0](Barrier(Filter[policy](t)))
// After:  Filter[policy AND k = 1 AND CASE WHEN policy THEN 1/x > 0 END](t)
// Leak-proof terms cross a barrier. It is then removed, unless something that can fail might come to be evaluated on a
// hidden row, by this planner or by a source's, which may reorder the terms of an AND. One that stays reaches the
// source as a LIMIT, through which no planner moves a predicate.
// Must not fire on: a join condition that can fail; anything that can fail, when the policy has a subquery.

#include <algorithm>

#include "algebra/properties.h"
#include "functions/function.h"
#include "planner/inspection.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

// As is_leak_proof(), but for the parts that read no row. Those fail on all rows or none, which tells only that one
// came by.
bool hides_values(const Expr& expr) {
  if (is_fixed(expr)) return true;
  if (is_subquery(expr) || is_volatile(expr)) return false;
  if (expr->function != nullptr && !expr->function->has(NeverFails)) return false;
  if (expr->kind == ExprKind::Cast && can_fail(cast(constant(Value::null(expr->arguments[0]->type)), expr->type)))
    return false;
  return std::all_of(expr->arguments.begin(), expr->arguments.end(), hides_values);
}

bool any_fails(const Operator& op, bool (*is_safe)(const Expr&)) {
  const auto* join = std::get_if<Join>(&op);
  bool fails = join != nullptr && (join->kind == JoinKind::Single || join->lateral);
  for_each_expression(op, [&](const Expr& expr) { fails = fails || !is_safe(expr); });
  return fails;
}

// Whether anything in `plan`, outside `part`, can fail.
bool fails_outside(const Plan& plan, const Plan& part) {
  if (plan == part) return false;
  return plan->as<Expand>() != nullptr || any_fails(plan->op, is_leak_proof) ||
         std::any_of(plan->inputs.begin(), plan->inputs.end(),
                     [&](const Plan& input) { return fails_outside(input, part); });
}

// The policy of a barrier that has only that and its table below it, and so is applied before any join. Else null.
Expr plain_policy(const Plan& barrier) {
  const Plan& input = barrier->input();
  if (input->as<Scan>() != nullptr) return boolean(true);
  const auto* filter = input->as<Filter>();
  const bool is_plain = filter != nullptr && input->input()->as<Scan>() != nullptr && !is_volatile(filter->predicate);
  return is_plain ? filter->predicate : nullptr;
}

class BarrierSettler {
 public:
  BarrierSettler(const Plan& whole, RewriteContext& context) : whole_(whole), context_(context) {}

  // What stands above a plan.
  struct Above {
    bool predicate = false;  // one of any kind, into which a source may write the values that are computed below it
    bool leak = false;       // one that can fail
  };

  Plan settle(const Plan& plan, Above above) {
    if (is_barrier(plan)) return settle_barrier(plan, {}, above);
    const auto* filter = plan->as<Filter>();
    if (filter != nullptr && is_barrier(plan->input()))
      return settle_barrier(plan->input(), conjuncts(filter->predicate), above);

    above.predicate |= filter != nullptr || plan->as<Join>() != nullptr;
    above.leak |= above.predicate && can_become_predicate(plan->op);
    if (plan->as<With>() == nullptr && plan->as<Recursion>() == nullptr)
      return map_inputs(plan, [&](const Plan& input) { return settle(input, above); });
    // Whatever reads the first input's rows is in the second.
    const Above readers{true, above.leak || fails_outside(plan->inputs[1], nullptr)};
    return with_inputs(plan, {settle(plan->inputs[0], readers), settle(plan->inputs[1], above)});
  }

 private:
  // The arguments of aggregates and window functions are computed only for rows that have passed every predicate.
  static bool can_become_predicate(const Operator& op) {
    if (std::holds_alternative<Window>(op)) return false;
    if (const auto* aggregate = std::get_if<Aggregate>(&op)) return any_fails(Project{aggregate->keys}, hides_values);
    return any_fails(op, hides_values);
  }

  Plan settle_barrier(const Plan& barrier, std::vector<Expr> terms, Above above) {
    if (const Expr policy = plain_policy(barrier); policy && !above.leak) {
      for (Expr& term : terms) {
        if (!hides_values(term)) term = case_when({policy, term, boolean(false)}, types::Bool);
      }
      return filtered(barrier->input(), conjunction(terms));
    }
    const bool is_needed = fails_outside(whole_, barrier);
    const auto staying = std::stable_partition(terms.begin(), terms.end(), is_leak_proof);
    const Plan narrowed = push_filters(filtered(barrier->input(), conjunction({terms.begin(), staying})), context_);
    // Rows that a barrier further down hides need its protection from what is between the two, and from no more.
    const Plan input = settle_barriers(narrowed, context_);
    return filtered(is_needed ? with_inputs(barrier, {input}) : input, conjunction({staying, terms.end()}));
  }

  const Plan& whole_;
  RewriteContext& context_;
};

}  // namespace

Plan settle_barriers(const Plan& plan, RewriteContext& context) {
  if (!contains_node(plan, is_barrier)) return plan;
  return push_filters(BarrierSettler(plan, context).settle(plan, {}), context);
}

}  // namespace sluice
