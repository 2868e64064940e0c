#include "pushdown/expressions/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/time/calendar.h"
#include "functions/casts.h"
#include "functions/registry.h"
#include "pushdown/expressions/digits.h"
#include "pushdown/expressions/expressions.h"
#include "pushdown/expressions/ordinals.h"

namespace sluice::pushdown {
namespace {

constexpr Int128 kMostInteger = std::numeric_limits<std::int64_t>::max();
constexpr Int128 kMostWholeFloat = Int128{1} << std::numeric_limits<double>::digits;
constexpr int kMaxScale = 15;
constexpr int kMaxDividendDigits = 22;  // of a decimal at the source, so that 128 bits hold it at any scale
constexpr int kMicrosScale = 6;

// PostgreSQL gives a quotient this many places, less a group of digits for each whole group that it expects in it.
constexpr int kQuotientPlaces = 16;
constexpr int kGroupDigits = 4;

Int128 power_of_ten(int exponent) { return exponent == 0 ? 1 : 10 * power_of_ten(exponent - 1); }
int count_digits(Int128 number) { return static_cast<int>(fmt::formatted_size("{}", number)); }

void require_fit(bool fits) {
  if (!fits) refuse("arithmetic with this many digits");
}

bool calls(const Expr& expr, std::string_view name) {
  return expr->kind == ExprKind::Call && expr->function->name == name;
}

bool is_arithmetic(const Expr& expr) {
  const auto is_number = [](const Expr& part) {
    return is_integer(part->type) || part->type.is(TypeId::Numeric) || part->type.is(TypeId::Float8);
  };
  return (calls(expr, "+") || calls(expr, "-") || calls(expr, "*")) && std::ranges::all_of(expr->arguments, is_number);
}

bool is_epoch(const Scope& scope, const Expr& expr) {
  return calls(expr, "extract") && unit_of(scope, expr) == "epoch";
}

// The translation then holds for this value only.
NumericValue fixed_number(Scope& scope, const Expr& expr) {
  const Value given = scope.assume_unchanged(expr);
  if (given.is_null()) refuse("arithmetic with this value");
  const bool is_inexact = is_float(given.type()) && (given.as<double>() != std::trunc(given.as<double>()) ||
                                                     std::abs(given.as<double>()) > std::numeric_limits<int>::max());
  const auto number = cast_value(given, types::Numeric).as<NumericValue>();
  require_fit(!is_inexact && is_small(number) && number.scale <= kMaxScale);
  return number;
}

Units at_scale(Units units, int scale) {
  if (scale == units.scale) return units;
  const Int128 factor = power_of_ten(scale - units.scale);
  return {fmt::format("{} * {}", enclosed(units.sql), factor), scale, units.most * factor};
}

Units negated(const Units& units) { return {"0 - " + enclosed(units.sql), units.scale, units.most}; }

Units arithmetic_units(Scope& scope, const Expr& expr) {
  Units left = translate_units(scope, expr->arguments[0]);
  if (expr->arguments.size() == 1) return calls(expr, "-") ? negated(left) : left;
  Units right = translate_units(scope, expr->arguments[1]);
  if (calls(expr, "*")) {
    return {enclosed(left.sql) + " * " + enclosed(right.sql), left.scale + right.scale, left.most * right.most};
  }
  const int scale = std::max(left.scale, right.scale);
  left = at_scale(left, scale);
  right = at_scale(right, scale);
  return {fmt::format("{} {} {}", left.sql, expr->function->name, enclosed(right.sql)), scale, left.most + right.most};
}

Units epoch_units(Scope& scope, const Expr& moment) {
  const Sum ordinal = translate_near_ordinal(scope, moment);
  const Int128 most_seconds = Int128{kMostNearDays} * kSecondsPerDay;
  if (moment->type.is(TypeId::Date)) {
    return {fmt::format("{} * {}", enclosed(plus(ordinal, -kUnixEpochDate)), kSecondsPerDay), 0, most_seconds};
  }
  return {plus(ordinal, -kUnixEpochTimestamp), kMicrosScale, most_seconds * kMicrosPerSecond};
}

// How far from zero a field of a date may be, or 0 for anything else.
Int128 most_of_field(const Scope& scope, const Expr& expr) {
  constexpr int kMostYear = 20'000;
  constexpr int kMostInYear = 366;
  if (!is_field(expr)) return 0;
  const std::string unit = unit_of(scope, expr);
  if (is_year_field(unit)) return kMostYear;
  return is_field_within_year(unit) ? kMostInYear : 0;
}

Units field_units(Scope& scope, const Expr& expr) {
  scope.assume_unchanged(expr->arguments[0]);
  const Function* extract = find_function("extract", {types::Text, expr->arguments[1]->type.with_typmod(-1)});
  const Expr field = cast(call(*extract, expr->arguments, types::Numeric), types::Int4);
  return {translate_operand(scope, field).sql, 0, most_of_field(scope, expr)};
}

// A decimal as the source computes it, or a column of one that has no decimals.
Units decimal_units(const Scope& scope, const Operand& operand) {
  const Digits digits = operand.numeric.digits;
  require_fit(digits.scale <= kMaxScale && digits.whole + digits.scale <= kMaxDividendDigits);
  return {write_step(scope, kUnitsStep, {operand.sql, fmt::to_string(power_of_ten(digits.scale))}), digits.scale,
          power_of_ten(digits.whole + digits.scale)};
}

// PostgreSQL rounds a quotient before floor() sees it, so one just short of a whole number counts as that number. This
// adds to the dividend what the rounding makes up for, which grows with it. `least_scale` is the least that either
// operand may be shown with.
Sum with_rounding(const Units& dividend, Int128 divisor, int least_scale) {
  // A quotient is expected to have one more group once the dividend's leading group passes the divisor's.
  const int last_place =
      static_cast<int>(floor_div(count_digits(divisor) - 1 - dividend.scale, kGroupDigits)) * kGroupDigits +
      dividend.scale + kGroupDigits;
  const Int128 group = power_of_ten(kGroupDigits);
  Int128 start = (divisor * group / power_of_ten(last_place) + 1) * power_of_ten(last_place);
  std::string branches;
  Int128 first_start = 0;
  for (int places = kQuotientPlaces - kGroupDigits; places >= 0 && start <= dividend.most; places -= kGroupDigits) {
    const auto halves = [&](int scale) { return 2 * power_of_ten(std::max(places, scale)); };
    if (divisor >= halves(least_scale) && halves(least_scale) != halves(dividend.scale)) {
      refuse("a quotient whose scale varies from row to row");
    }
    if (divisor >= halves(dividend.scale)) {
      if (first_start == 0) first_start = start;
      // A tie is rounded away from zero.
      branches.insert(0, fmt::format(" WHEN {0} >= {1} THEN {2} WHEN {0} <= -{1} THEN {3}", dividend.sql, start,
                                     divisor / halves(dividend.scale), (divisor - 1) / halves(dividend.scale)));
    }
    if (start > dividend.most / group) break;
    start *= group;
  }
  if (branches.empty()) return dividend.sql;
  return fmt::format("{0} + CASE WHEN {0} BETWEEN -{1} AND {1} THEN 0{2} END", dividend.sql, first_start - 1, branches);
}

Units quotient_units(Scope& scope, const Expr& expr) {
  const std::vector<Expr>& operands = expr->arguments[0]->arguments;
  const NumericValue number = fixed_number(scope, operands[1]);
  if (number.coefficient <= 0) refuse("dividing by this value");

  const bool has_decimals = has_fixed_scale(scope.capabilities, expr->type) && !is_epoch(scope, operands[0]);
  Units dividend;
  bool has_one_scale = true;
  if (has_decimals) {
    const Operand operand = translate_operand(scope, operands[0]);
    has_one_scale = operand.numeric.scale_known && operand.numeric.shown_scale.empty();
    dividend = decimal_units(scope, operand);
  } else {
    dividend = translate_units(scope, operands[0]);
  }
  dividend = at_scale(dividend, std::max<int>(dividend.scale, number.scale));
  const Int128 divisor = number.coefficient * power_of_ten(dividend.scale - number.scale);
  const Int128 most = dividend.most / divisor + 2;
  require_fit(divisor < power_of_ten(kQuotientPlaces) && 2 * most * (has_decimals ? 1 : divisor) <= kMostInteger);

  const bool is_floor = calls(expr, "floor");
  const Sum rounded =
      with_rounding(is_floor ? dividend : negated(dividend), divisor, has_one_scale ? dividend.scale : number.scale);
  const Units floor{floor_quotient(scope, rounded, divisor, most), 0, most};
  return is_floor ? floor : negated(floor);
}

bool keeps_units(const Scope& scope, const Expr& expr) {
  if (expr->kind != ExprKind::Cast || expr->type.typmod >= 0) return false;
  const Expr& argument = expr->arguments[0];
  if (is_integer(argument->type) || most_of_field(scope, argument) != 0) return !expr->type.is(TypeId::Float4);
  return argument->type.is(TypeId::Numeric) && !is_integer(expr->type);
}

Units unchecked_units(Scope& scope, const Expr& expr) {
  if (scope.is_value(expr)) {
    const NumericValue number = fixed_number(scope, expr);
    const Int128 count = number.coefficient;
    return {fmt::to_string(count), number.scale, count < 0 ? -count : count};
  }
  if (is_arithmetic(expr)) return arithmetic_units(scope, expr);
  if (is_rounded_quotient(scope, expr)) return quotient_units(scope, expr);
  if (keeps_units(scope, expr)) return translate_units(scope, expr->arguments[0]);
  if (most_of_field(scope, expr) != 0) return field_units(scope, expr);
  if (is_epoch(scope, expr)) {
    scope.assume_unchanged(expr->arguments[0]);
    return epoch_units(scope, expr->arguments[1]);
  }
  const Operand operand = translate_operand(scope, expr);
  if (is_integer(expr->type)) return {operand.sql, 0, Int128{1} << (8 * info_of(expr->type.id).length - 1)};
  const bool has_declared_scale = operand.stored && operand.type.is(TypeId::Numeric) &&
                                  operand.stored->column->type.is(TypeId::Numeric) &&
                                  operand.stored->column->type.typmod >= 0;
  if (!has_declared_scale) refuse("arithmetic on this " + type_name(expr->type));
  return decimal_units(scope, operand);
}

}  // namespace

Units translate_units(Scope& scope, const Expr& expr) {
  Units units = unchecked_units(scope, expr);
  require_fit(units.most <= kMostInteger && units.scale <= kMaxScale);
  if (is_float(expr->type)) require_fit(units.scale == 0 && units.most <= kMostWholeFloat);
  scope.require_size(units.sql);
  return units;
}

bool needs_units(const Scope& scope, const Expr& expr) {
  return expr->type.is(TypeId::Numeric) && has_step(scope, kUnitsTextStep) &&
         (is_arithmetic(expr) || is_epoch(scope, expr)) && !scope.is_value(expr);
}

bool is_rounded_quotient(const Scope& scope, const Expr& expr) {
  if (!expr->type.is(TypeId::Numeric) || !(calls(expr, "floor") || calls(expr, "ceil") || calls(expr, "ceiling"))) {
    return false;
  }
  const Expr& quotient = expr->arguments[0];
  return calls(quotient, "/") && has_step(scope, kUnitsStep) && scope.is_value(quotient->arguments[1]);
}

Operand translate_rounded_quotient(Scope& scope, const Expr& expr) {
  const Units units = quotient_units(scope, expr);
  Operand result{enclosed(units.sql), expr->type};
  result.numeric.digits = {count_digits(units.most), 0};
  require_digits(scope.capabilities, result.numeric.digits);
  if (has_fixed_scale(scope.capabilities, expr->type)) {
    const std::string type = ValueWriter(scope.capabilities).type_name(expr->type, result.numeric.digits);
    result.sql = fmt::format("CAST({} AS {})", units.sql, type);
  } else {
    result.returned = true;
  }
  return result;
}

}  // namespace sluice::pushdown
