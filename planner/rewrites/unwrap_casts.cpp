// Before: d::timestamp < '2024-03-01 12:00'    After: d < '2024-03-02'
// A cast of a column keeps a source from using its index, so it is moved to the other side of the comparison.
// Must not fire on: a cast that is not monotonic, such as timestamp to timestamptz across a change of the clocks.

#include "algebra/evaluator.h"
#include "algebra/properties.h"
#include "functions/registry.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

using enum CompareOp;

Expr moved_by(const Expr& value, int steps) {
  const bool is_date = value->type.is(TypeId::Date);
  const Type step = is_date ? types::Int4 : types::Int8;
  return call(*find_function("+", {value->type, step}), {value, constant(Value::integer(steps, step))}, value->type);
}

// `narrow op bound`, where `narrow` takes only whole steps of `step_type` and `bound` may lie between two.
Expr compare_in_steps(const Expr& narrow, CompareOp op, const Expr& bound, Type step_type,
                      const RewriteContext& context) {
  const Expr near = cast(bound, step_type);
  const Expr back = cast(near, bound->type);
  const Expr floor =
      simplify(case_when({comparison(Greater, back, bound), moved_by(near, -1), near}, step_type), context);
  const Expr ceiling =
      simplify(case_when({comparison(Less, back, bound), moved_by(near, 1), near}, step_type), context);
  // A number that no integer is near leaves its cast unfolded, and would raise an error that the query does not have.
  if (is_integer(step_type) && (floor->kind != ExprKind::Constant || ceiling->kind != ExprKind::Constant))
    return nullptr;
  if (same_expr(floor, ceiling)) return comparison(op, narrow, floor);
  switch (op) {
    case Less:
    case GreaterEqual: return comparison(op, narrow, ceiling);
    case LessEqual:
    case Greater: return comparison(op, narrow, floor);
    case Equal: return conjunction({comparison(GreaterEqual, narrow, ceiling), comparison(LessEqual, narrow, floor)});
    default: return nullptr;
  }
}

// `moment::date op day`, as a range of `moment`.
Expr compare_day(const Expr& moment, CompareOp op, const Expr& day, const RewriteContext& context) {
  const Expr start = simplify(cast(day, moment->type), context);
  const Expr end = simplify(cast(moved_by(day, 1), moment->type), context);
  if (start->kind != ExprKind::Constant || end->kind != ExprKind::Constant || same_expr(start, end)) return nullptr;
  switch (op) {
    case Less:
    case GreaterEqual: return comparison(op, moment, start);
    case LessEqual: return comparison(Less, moment, end);
    case Greater: return comparison(GreaterEqual, moment, end);
    case Equal: return conjunction({comparison(GreaterEqual, moment, start), comparison(Less, moment, end)});
    default: return nullptr;
  }
}

Expr unwrap(const Expr& expr, const RewriteContext& context) {
  if (expr->kind != ExprKind::Compare || expr->op == NotDistinct) return nullptr;
  const Expr& wrapped = expr->arguments[0];
  const Expr& bound = expr->arguments[1];
  if (wrapped->kind != ExprKind::Cast || wrapped->type.typmod >= 0 || is_fixed(wrapped) || !is_fixed(bound))
    return nullptr;
  const Expr& inner = wrapped->arguments[0];
  const Type from = inner->type;
  const Type to = wrapped->type;
  if (is_integer(from) && to.is(TypeId::Numeric)) return compare_in_steps(inner, expr->op, bound, types::Int8, context);
  if (from.is(TypeId::Date) && (to.is(TypeId::Timestamp) || to.is(TypeId::TimestampTz))) {
    return compare_in_steps(inner, expr->op, bound, types::Date, context);
  }
  if (from.is(TypeId::Timestamp) && to.is(TypeId::Date)) return compare_day(inner, expr->op, bound, context);
  const bool is_utc = context.request.settings.text("timezone") == "UTC";
  if (from.is(TypeId::Timestamp) && to.is(TypeId::TimestampTz) && is_utc)
    return comparison(expr->op, inner, cast(bound, types::Timestamp));
  return nullptr;
}

}  // namespace

Plan unwrap_casts(const Plan& plan, RewriteContext& context) {
  const auto unwrap_node = [&](const Expr& node) {
    Expr unwrapped = unwrap(node, context);
    return unwrapped ? unwrapped : node;
  };
  return map_plan_expressions(plan, [&](const Expr& expr) { return transform(expr, unwrap_node); });
}

}  // namespace sluice
