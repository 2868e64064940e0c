#include "pushdown/expressions/ordinals.h"

#include <absl/strings/str_cat.h>

#include <cstdlib>

#include "core/time/calendar.h"
#include "functions/function.h"
#include "pushdown/expressions/expressions.h"

namespace sluice::pushdown {
namespace {

// Short enough that no sum leaves PostgreSQL's range, which starts in 4713 BC.
constexpr std::int64_t kMaxShiftDays = 100'000;

bool has_ordinal(const Scope& scope, Type type) {
  const TypeRule* rule = scope.capabilities.rule_for(type);
  return rule != nullptr && rule->ordinal;
}

bool is_shift(const ExprNode& node) {
  return node.kind == ExprKind::Call && node.arguments.size() == 2 &&
         (node.function->name == "+" || node.function->name == "-");
}

bool is_date_to_timestamp(const ExprNode& node) {
  return node.kind == ExprKind::Cast && node.type.is(TypeId::Timestamp) && node.arguments[0]->type.is(TypeId::Date);
}

bool is_short_shift(const Value& value) {
  if (value.is_null()) return true;
  const auto interval = value.as<IntervalValue>();
  return interval.months == 0 && std::llabs(interval.days) <= kMaxShiftDays &&
         std::llabs(interval.microseconds / kMicrosPerDay) <= kMaxShiftDays;
}

Value ordinal_of(const Value& value) {
  if (value.is_null()) return Value::null(types::Int8);
  if (!value.type().is(TypeId::Interval)) return Value::integer(value.as<std::int64_t>());
  const auto interval = value.as<IntervalValue>();
  return Value::integer(interval.days * kMicrosPerDay + interval.microseconds);
}

std::string value_ordinal(Scope& scope, const Expr& expr) {
  const auto write = [expr](Renderer& renderer, std::span<const Value> values) {
    return renderer.value(expr, ordinal_of(values[0]));
  };
  return scope.add_hole({"?", {expr}, write});
}

// An operand of a sum, in the unit of `result`.
std::string term(Scope& scope, const Expr& expr, Type result) {
  if (is_integer(expr->type)) return translate_operand(scope, expr).sql;
  if (expr->type.is(TypeId::Interval)) {
    if (!scope.assume(expr, is_short_shift)) refuse("adding this interval");
    return value_ordinal(scope, expr);
  }
  // As an operand a value must be one that the source holds, which rules out infinity.
  const std::string ordinal =
      scope.is_value(expr) && has_ordinal(scope, expr->type)
          ? scope.capabilities.rule_for(expr->type)->ordinal.term({translate_operand(scope, expr).sql})
          : translate_ordinal(scope, expr);
  return expr->type.same_base(result) ? ordinal : absl::StrCat("(", ordinal, " * ", kMicrosPerDay, ")");
}

}  // namespace

bool needs_ordinal(const Scope& scope, const Expr& expr) {
  if (!has_ordinal(scope, expr->type) || scope.is_value(expr)) return false;
  return is_shift(*expr) || (is_date_to_timestamp(*expr) && needs_ordinal(scope, expr->arguments[0]));
}

std::string translate_ordinal(Scope& scope, const Expr& expr) {
  if (!has_ordinal(scope, expr->type)) refuse("adding " + type_name(expr->type));
  if (scope.is_value(expr)) return value_ordinal(scope, expr);
  if (!needs_ordinal(scope, expr)) {
    return scope.capabilities.rule_for(expr->type)->ordinal.term({translate_operand(scope, expr).sql});
  }
  const std::string first = term(scope, expr->arguments[0], expr->type);
  if (expr->kind == ExprKind::Cast) return first;
  return absl::StrCat("(", first, " ", std::string(expr->function->name), " ",
                      term(scope, expr->arguments[1], expr->type), ")");
}

}  // namespace sluice::pushdown
