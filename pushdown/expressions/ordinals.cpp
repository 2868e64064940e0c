#include "pushdown/expressions/ordinals.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "core/text/ascii.h"
#include "core/time/calendar.h"
#include "functions/registry.h"
#include "pushdown/expressions/calls.h"
#include "pushdown/expressions/expressions.h"
#include "pushdown/expressions/units.h"

namespace sluice::pushdown {
namespace {

// So few and so short that no sum leaves PostgreSQL's range, which starts in 4714 BC.
constexpr int kMaxShifts = 5;
constexpr std::int64_t kMaxShiftDays = 100'000;
constexpr std::int64_t kMaxShiftMonths = 3'000;

// How many more shifts an ordinal may have. One that is only compared may have any, by any number of days.
using Room = std::optional<int>;

// The calendar repeats every 400 years, weekdays included. So the source's own functions serve for any ordinal, once it
// is moved into the cycle that starts in 2000.
constexpr int kCycleYears = 400;
constexpr std::int64_t kCycle = kDaysPer400Years * kMicrosPerDay;
constexpr std::int64_t kPastCycles = 17;  // back to before PostgreSQL's first day

Sum ordinal(Scope& scope, const Expr& expr, Room room);

bool has_ordinal(const Scope& scope, Type type) {
  const TypeRule* rule = scope.capabilities.rule_for(type);
  return !type.is_array && rule != nullptr && rule->ordinal;
}

bool is_shift(const ExprNode& node) {
  return node.kind == ExprKind::Call && node.arguments.size() == 2 &&
         (node.function->name == "+" || node.function->name == "-");
}

bool is_truncation(const ExprNode& node) {
  return node.kind == ExprKind::Call && node.arguments.size() == 2 && node.function->name == "date_trunc";
}

bool is_conversion(const ExprNode& node) {
  return node.kind == ExprKind::Cast && node.type.typmod < 0 && is_moment(node.arguments[0]->type);
}

bool involves_time_zone(const ExprNode& node) {
  return node.type.is(TypeId::TimestampTz) ||
         std::ranges::any_of(node.arguments, [](const Expr& part) { return part->type.is(TypeId::TimestampTz); });
}

IntervalValue interval_of(const Value& value) { return value.is_null() ? IntervalValue{} : value.as<IntervalValue>(); }

// Without its months.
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

// As an operand a value must be one that the source holds, which rules out infinity.
std::string held_ordinal(Scope& scope, const Expr& expr) {
  if (!has_ordinal(scope, expr->type)) refuse("adding " + type_name(expr->type));
  return scope.capabilities.rule_for(expr->type)->ordinal.term({translate_operand(scope, expr).sql});
}

Sum micros_ordinal(Scope& scope, const Expr& expr, Room room) {
  const Sum sum = ordinal(scope, expr, room);
  return expr->type.is(TypeId::Date) ? fmt::format("{} * {}", enclosed(sum), kMicrosPerDay) : sum;
}

Sum cycles_of(const Scope& scope, const Sum& micros) { return floor_quotient(scope, micros, kCycle, kPastCycles); }

std::string within_cycle(const Scope& scope, const Sum& micros) {
  const std::string rest = fmt::format("({} % {})", enclosed(plus(micros, kPastCycles * kCycle)), kCycle);
  return write_step(scope, kTimestampStep, {rest});
}

// The ordinal of `timestamp`, which was computed from `micros` within the cycle.
Sum out_of_cycle(const Scope& scope, const std::string& timestamp, const Sum& micros) {
  if (!has_ordinal(scope, types::Timestamp)) refuse("adding timestamp");
  return fmt::format("{} + {} * {}", scope.capabilities.rule_for(types::Timestamp)->ordinal.term({timestamp}),
                     enclosed(cycles_of(scope, micros)), kCycle);
}

// Applies date_trunc(), extract() or date_part() to `micros` in place of its second argument.
Operand call_within_cycle(Scope& scope, const Expr& expr, const Sum& micros) {
  const Function& function = *find_function(expr->function->name, {types::Text, types::Timestamp});
  const Expr timestamp = scope.stand_in({within_cycle(scope, micros), types::Timestamp});
  return translate_operand(scope, call(function, {expr->arguments[0], timestamp}, function.result));
}

// Returns its months, for which alone the translation holds.
int assume_short_interval(Scope& scope, const Expr& expr) {
  const int months = interval_of(scope.present_value(expr).value_or(Value())).months;
  const auto is_short = [months](const Value& value) {
    const IntervalValue interval = interval_of(value);
    return interval.months == months && std::llabs(months) <= kMaxShiftMonths &&
           std::llabs(interval.days) <= kMaxShiftDays &&
           std::llabs(interval.microseconds / kMicrosPerDay) <= kMaxShiftDays;
  };
  if (!scope.assume(expr, is_short)) refuse("adding this interval");
  return months;
}

// The microseconds of a whole number times an interval.
std::string multiple_of_interval(Scope& scope, const Expr& product) {
  if (product->kind != ExprKind::Call || product->function->name != "*") refuse("adding this interval");
  const std::size_t position = product->arguments[0]->type.is(TypeId::Interval) ? 0 : 1;
  const Value given = scope.assume_unchanged(product->arguments[position]);
  const IntervalValue interval = interval_of(given);
  const Units factor = translate_units(scope, product->arguments[1 - position]);
  const double days = std::abs(static_cast<double>(interval.days)) +
                      std::abs(static_cast<double>(interval.microseconds) / kMicrosPerDay);
  if (given.is_null() || interval.months != 0 || days * static_cast<double>(factor.most + 1) > kMaxShiftDays) {
    refuse("adding this interval");
  }
  return fmt::format("{} * ({})", enclosed(factor.sql), ordinal_of(given).as<std::int64_t>());
}

std::string added_days(Scope& scope, const Expr& days, Room room) {
  if (!room) return translate_operand(scope, days).sql;
  const Units units = translate_units(scope, days);
  if (units.most > kMaxShiftDays) refuse("adding this many days");
  return enclosed(units.sql);
}

Sum shifted(Scope& scope, const Expr& expr, Room room) {
  if (room == 0) refuse("adding this many intervals");
  const std::size_t position = is_moment(expr->arguments[0]->type) ? 0 : 1;
  const Expr& moment = expr->arguments[position];
  const Expr& shift = expr->arguments[1 - position];
  const std::string_view sign = expr->function->name;
  const Room rest = room ? Room(*room - 1) : room;
  if (is_integer(shift->type)) {
    const Sum days = ordinal(scope, moment, rest);
    return fmt::format("{} {} {}", days, sign, added_days(scope, shift, room));
  }
  if (!shift->type.is(TypeId::Interval)) refuse("adding " + type_name(shift->type));
  if (!scope.is_value(shift)) {
    const Sum micros = micros_ordinal(scope, moment, rest);
    return fmt::format("{} {} {}", micros, sign, multiple_of_interval(scope, shift));
  }
  const int months = assume_short_interval(scope, shift);
  Sum micros = micros_ordinal(scope, moment, months == 0 ? rest : rest.value_or(kMaxShifts));
  if (months != 0) {
    const std::string count = fmt::format("({})", sign == "-" ? -months : months);
    micros = out_of_cycle(scope, write_step(scope, kMonthsStep, {within_cycle(scope, micros), count}), micros);
  }
  return fmt::format("{} {} {}", micros, sign, value_ordinal(scope, shift));
}

// The microseconds of a unit that always has the same, or 0.
std::int64_t length_of(std::string_view unit) {
  constexpr std::int64_t kDaysPerWeek = 7;
  if (unit == "second") return kMicrosPerSecond;
  if (unit == "minute") return kMicrosPerMinute;
  if (unit == "hour") return kMicrosPerHour;
  if (unit == "day") return kMicrosPerDay;
  return unit == "week" ? kDaysPerWeek * kMicrosPerDay : 0;
}

Sum truncated(Scope& scope, const Expr& expr, Room room) {
  constexpr std::int64_t kMonday = 2 * kMicrosPerDay;
  scope.assume_unchanged(expr->arguments[0]);
  const std::string unit = unit_of(scope, expr);
  const Sum micros = ordinal(scope, expr->arguments[1], room.value_or(kMaxShifts));
  if (const std::int64_t length = length_of(unit); length != 0) {
    const std::int64_t origin = kMonday - kPastCycles * kCycle;
    const std::string count =
        write_step(scope, kQuotientStep, {enclosed(plus(micros, -origin)), std::to_string(length)});
    return plus(fmt::format("{} * {}", count, length), origin);
  }
  if (unit != "month" && unit != "quarter" && unit != "year") refuse("date_trunc with these arguments");
  return out_of_cycle(scope, call_within_cycle(scope, expr, micros).sql, micros);
}

Sum converted(Scope& scope, const Expr& expr, Room room) {
  const Expr& argument = expr->arguments[0];
  if (!expr->type.is(TypeId::Date)) return micros_ordinal(scope, argument, room);
  return floor_quotient(scope, micros_ordinal(scope, argument, room.value_or(kMaxShifts)), kMicrosPerDay, -kFirstDate);
}

Sum ordinal(Scope& scope, const Expr& expr, Room room) {
  if (!needs_ordinal(scope, expr)) return held_ordinal(scope, expr);
  if (involves_time_zone(*expr)) scope.assume(is_utc);
  if (is_shift(*expr)) return shifted(scope, expr, room);
  return is_truncation(*expr) ? truncated(scope, expr, room) : converted(scope, expr, room);
}

}  // namespace

bool needs_ordinal(Scope& scope, const Expr& expr) {
  if (!has_ordinal(scope, expr->type) || (involves_time_zone(*expr) && !is_utc(scope.context.session))) return false;
  if (is_conversion(*expr)) return needs_ordinal(scope, expr->arguments[0]);
  if (is_truncation(*expr) && needs_ordinal(scope, expr->arguments[1])) return true;
  return (is_shift(*expr) || is_truncation(*expr)) && !scope.is_value(expr) && !has_rule(scope, expr);
}

std::string translate_ordinal(Scope& scope, const Expr& expr) {
  return scope.is_value(expr) ? value_ordinal(scope, expr) : enclosed(ordinal(scope, expr, std::nullopt));
}

Sum translate_near_ordinal(Scope& scope, const Expr& expr) { return ordinal(scope, expr, kMaxShifts); }

std::string ordinal_text(const Scope& scope, const Operand& ordinal) {
  if (ordinal.type.is(TypeId::Date)) {
    return write_step(scope, kJulianTextStep, {enclosed(plus(ordinal.sql, -kFirstDate)), "0"});
  }
  const std::string micros = enclosed(plus(ordinal.sql, -kFirstDate * kMicrosPerDay));
  return write_step(scope, kJulianTextStep,
                    {write_step(scope, kQuotientStep, {micros, std::to_string(kMicrosPerDay)}),
                     fmt::format("({} % {})", micros, kMicrosPerDay)});
}

bool is_field(const Expr& expr) {
  return expr->kind == ExprKind::Call && (expr->function->name == "extract" || expr->function->name == "date_part") &&
         is_moment(expr->arguments[1]->type);
}

std::string unit_of(const Scope& scope, const Expr& expr) {
  const Expr& argument = expr->arguments[0];
  const Value unit = scope.is_value(argument) ? scope.present_value(argument).value_or(Value()) : Value();
  return unit.is_null() ? "" : ascii_lower(unit.as<std::string_view>());
}

bool is_year_field(std::string_view unit) { return unit == "year" || unit == "isoyear"; }

bool is_field_within_year(std::string_view unit) {
  constexpr std::array kUnits = {"quarter", "month", "week", "day", "dow", "isodow", "doy", "hour", "minute"};
  return std::ranges::find(kUnits, unit) != kUnits.end();
}

Operand translate_ordinal_field(Scope& scope, const Expr& expr) {
  scope.assume_unchanged(expr->arguments[0]);
  const std::string unit = unit_of(scope, expr);
  const Expr& moment = expr->arguments[1];
  const bool lacks_it = moment->type.is(TypeId::Date) && (unit == "hour" || unit == "minute");
  if (lacks_it || (!is_year_field(unit) && !is_field_within_year(unit))) refuse("this field of a sum");
  const Sum micros = micros_ordinal(scope, moment, kMaxShifts);
  Operand field = call_within_cycle(scope, expr, micros);
  if (is_year_field(unit)) {
    // There is no year 0.
    field.sql = fmt::format("({} + {} * {} - CASE WHEN {} < {} THEN 1 ELSE 0 END)", field.sql,
                            enclosed(cycles_of(scope, micros)), kCycleYears, micros,
                            days_from_civil({1, 1, 1}) * kMicrosPerDay);
  }
  return field;
}

}  // namespace sluice::pushdown
