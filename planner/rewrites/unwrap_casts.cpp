// Before: d::timestamp < '2024-03-01 12:00'    After: d < '2024-03-02'
// A cast of a column, or its year, keeps a source from using its index, so it is moved to the other side.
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

// `period(moment) op p`, where p lasts from `start` to just before `end`.
Expr compare_period(const Expr& moment, CompareOp op, const Expr& start, const Expr& end) {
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

// The date or timestamp of extract(year FROM ...), also under the casts and trunc() that tools put around it; or null.
Expr moment_of_year(const Expr& expr) {
  const std::string_view name = expr->kind == ExprKind::Call ? expr->function->name : "";
  const bool is_whole_cast =
      expr->kind == ExprKind::Cast && (expr->type.is(TypeId::Int4) || expr->type.is(TypeId::Int8));
  if (is_whole_cast || (name == "trunc" && expr->arguments.size() == 1)) return moment_of_year(expr->arguments[0]);
  if ((name != "extract" && name != "date_part") || !same_expr(expr->arguments[0], constant(Value::text("year"))))
    return nullptr;
  const Expr& moment = expr->arguments[1];
  return moment->type.is(TypeId::Date) || moment->type.is(TypeId::Timestamp) ? moment : nullptr;
}

Expr compare_year(const Expr& moment, CompareOp op, const Expr& bound, const RewriteContext& context) {
  const Expr year = simplify(cast(bound, types::Int4), context);
  if (year->kind != ExprKind::Constant || year->value.is_null() || year->value.as<std::int64_t>() < 1 ||
      !is_true(simplify(comparison(Equal, cast(year, bound->type), bound), context))) {
    return nullptr;
  }
  const auto start_of = [&](std::int64_t number) {
    const Expr one = constant(Value::integer(1, types::Int4));
    const Function& make_date = *find_function("make_date", {types::Int4, types::Int4, types::Int4});
    return simplify(cast(call(make_date, {constant(Value::integer(number, types::Int4)), one, one}, types::Date),
                         moment->type.with_typmod(-1)),
                    context);
  };
  return compare_period(moment, op, start_of(year->value.as<std::int64_t>()),
                        start_of(year->value.as<std::int64_t>() + 1));
}

Expr unwrap(const Expr& expr, const RewriteContext& context) {
  if (expr->kind != ExprKind::Compare || expr->op == NotDistinct) return nullptr;
  const Expr& wrapped = expr->arguments[0];
  const Expr& bound = expr->arguments[1];
  if (const Expr moment = bound->kind == ExprKind::Constant ? moment_of_year(wrapped) : nullptr)
    return compare_year(moment, expr->op, bound, context);
  if (wrapped->kind != ExprKind::Cast || wrapped->type.typmod >= 0 || is_fixed(wrapped) || !is_fixed(bound))
    return nullptr;
  const Expr& inner = wrapped->arguments[0];
  const Type from = inner->type;
  const Type to = wrapped->type;
  if (is_integer(from) && to.is(TypeId::Numeric)) return compare_in_steps(inner, expr->op, bound, types::Int8, context);
  if (from.is(TypeId::Date) && (to.is(TypeId::Timestamp) || to.is(TypeId::TimestampTz))) {
    return compare_in_steps(inner, expr->op, bound, types::Date, context);
  }
  if (from.is(TypeId::Timestamp) && to.is(TypeId::Date)) {
    const Type exact = from.with_typmod(-1);
    return compare_period(inner, expr->op, simplify(cast(bound, exact), context),
                          simplify(cast(moved_by(bound, 1), exact), context));
  }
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
