#include "pushdown/expressions/values.h"

#include <algorithm>

#include "pushdown/expressions/digits.h"

namespace sluice::pushdown {
namespace {

// The room left for later values of a parameter, so that most of them fit the same translation.
constexpr int kSpareWholeDigits = 9;
constexpr std::size_t kSpareLength = 64;

void assume_held(Scope& scope, const Expr& expr) {
  const TypeRule& rule = *scope.capabilities.rule_for(expr->type);
  const bool has_digit_limit = expr->type.is(TypeId::Numeric) && scope.capabilities.limits.digits != 0;
  if (rule.min.is_null() && rule.max.is_null() && !has_digit_limit) return;
  const ValueWriter writer(scope.capabilities);
  if (!scope.assume(expr, [writer](const Value& value) { return writer.fit(value) == Fit::Held; })) {
    refuse("this " + type_name(expr->type) + " value");
  }
}

Digits assume_digits(Scope& scope, const Expr& expr) {
  const Value present = scope.present_value(expr).value_or(Value());
  Digits digits = present.is_null() ? Digits{} : digits_of(present);
  if (expr->kind != ExprKind::Constant) digits.whole = std::max(digits.whole, kSpareWholeDigits);
  scope.assume(expr, [digits](const Value& value) {
    return value.is_null() || (digits_of(value).scale == digits.scale && digits_of(value).whole <= digits.whole);
  });
  require_digits(scope.capabilities, digits);
  return digits;
}

std::size_t assume_length(Scope& scope, const Expr& expr) {
  const auto length = [](const Value& value) { return value.is_null() ? 0 : value.as<std::string_view>().size(); };
  if (expr->kind == ExprKind::Constant) return length(expr->value);
  const bool is_short = scope.assume(expr, [length](const Value& value) { return length(value) <= kSpareLength; });
  return is_short ? kSpareLength : kUnboundedLength;
}

}  // namespace

Operand value_operand(Scope& scope, const Expr& expr) {
  Operand operand{.sql = {}, .type = expr->type, .constant = true};
  operand.nullable = expr->kind != ExprKind::Constant || expr->value.is_null();
  // Some sources lose the sign of a zero that they store on the way.
  if (!operand.nullable && is_float(expr->type) && expr->value.identical(Value::real(-0.0, expr->value.type())))
    operand.returned = false;
  assume_held(scope, expr);
  if (has_fixed_scale(scope.capabilities, expr->type)) operand.numeric.digits = assume_digits(scope, expr);
  if (expr->type.physical() == Physical::Bytes && scope.capabilities.limits.sort_length != 0) {
    operand.text.max_length = assume_length(scope, expr);
  }
  operand.sql = scope.add_hole({"?", {expr}, [expr](Renderer& renderer, std::span<const Value> values) {
                                  return renderer.value(expr, values[0]);
                                }});
  return operand;
}

}  // namespace sluice::pushdown
