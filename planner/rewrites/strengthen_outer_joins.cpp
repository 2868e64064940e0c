// Before: Filter[p](LeftJoin(a, b))    After: Filter[p](InnerJoin(a, b))
// Sound when p cannot be true with all of b NULL. Must not fire on: b.x IS NULL.
// Likewise a full join becomes a left or inner one, and a Single join that cannot find two rows a left one.

#include <algorithm>

#include "algebra/properties.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

// `required` are predicates that each row of `plan` must go on to meet.
Plan strengthen(const Plan& plan, const std::vector<Expr>& required);

std::vector<Expr> with_term(std::vector<Expr> terms, const Expr& term) {
  if (!is_true(term)) terms.push_back(term);
  return terms;
}

Plan strengthen_join(const Plan& plan, Join join, const std::vector<Expr>& required) {
  std::vector<Plan> inputs = plan->inputs;
  const auto must_exist = [&](const Plan& input) {
    const ColumnSet columns = ids_of(input->output);
    return std::any_of(required.begin(), required.end(),
                       [&](const Expr& term) { return rejects_nulls(term, columns); });
  };
  if (join.kind == JoinKind::Single && matches_at_most_once(inputs[1], join.condition)) join.kind = JoinKind::Left;
  if (join.kind == JoinKind::Full && (must_exist(inputs[0]) || must_exist(inputs[1]))) {
    if (!must_exist(inputs[0])) std::swap(inputs[0], inputs[1]);
    join.kind = JoinKind::Left;
  }
  if (join.kind == JoinKind::Left &&
      (must_exist(inputs[1]) || (is_true(join.condition) && has_exactly_one_row(inputs[1])))) {
    join.kind = JoinKind::Inner;
  }

  const std::vector<Expr> with_condition = with_term(required, join.condition);
  const bool filters_left = join.kind == JoinKind::Inner || join.kind == JoinKind::Semi;
  if (join.kind == JoinKind::Full) return make_plan(join, {strengthen(inputs[0], {}), strengthen(inputs[1], {})});
  return make_plan(
      join, {strengthen(inputs[0], filters_left ? with_condition : required),
             strengthen(inputs[1], join.kind == JoinKind::Inner ? with_condition : with_term({}, join.condition))});
}

Plan strengthen(const Plan& plan, const std::vector<Expr>& required) {
  if (const auto* join = plan->as<Join>()) return strengthen_join(plan, *join, required);
  if (const auto* filter = plan->as<Filter>())
    return with_inputs(plan, {strengthen(plan->input(), with_term(required, filter->predicate))});
  return map_inputs(plan, [](const Plan& input) { return strengthen(input, {}); });
}

}  // namespace

Plan strengthen_outer_joins(const Plan& plan, RewriteContext& /*context*/) { return strengthen(plan, {}); }

}  // namespace sluice
