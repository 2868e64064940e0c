#include "pushdown/expressions/local_times.h"

#include <algorithm>
#include <cstdlib>

#include "core/time/calendar.h"
#include "core/time/time_zone.h"
#include "functions/registry.h"

namespace sluice::pushdown {
namespace {

// More than any two offsets of a zone differ by, twice over.
constexpr std::int64_t kNearbyDays = 3;

// Whether local times and instants are in the same order on both sides of this instant. A change of the clocks
// disturbs that for as long before and after it as the clocks move.
bool keeps_order_around(const TimeZone& zone, std::int64_t instant) {
  constexpr std::int64_t kNearby = kNearbyDays * kMicrosPerDay;
  if (!is_valid_timestamp(instant) || !is_valid_timestamp(instant - kNearby) || !is_valid_timestamp(instant + kNearby))
    return false;
  const int offset = zone.offset_at(instant);
  std::int64_t jump = 0;
  for (std::int64_t distance = -kNearby; distance <= kNearby; distance += kMicrosPerDay) {
    jump = std::max(jump, std::abs(zone.offset_at(instant + distance) - offset) * kMicrosPerSecond);
  }
  return zone.offset_at(instant - jump) == offset && zone.offset_at(instant + jump) == offset;
}

bool assume_order_around(Scope& scope, const Expr& instant) {
  const TimeZone* zone = &TimeZone::of(scope.context.session);
  return scope.assume(instant, [zone](const Value& value) {
    return !value.is_null() && keeps_order_around(*zone, value.as<std::int64_t>());
  });
}

Expr compare_day(Scope& scope, const Expr& instant, CompareOp op, const Expr& day) {
  using enum CompareOp;
  const Function& plus = *find_function("+", {types::Date, types::Int4});
  const Expr start = cast(day, types::TimestampTz);
  const Expr end = cast(call(plus, {day, constant(Value::integer(1, types::Int4))}, types::Date), types::TimestampTz);
  if (!assume_order_around(scope, start) || !assume_order_around(scope, end)) return nullptr;
  switch (op) {
    case Equal: return conjunction({comparison(GreaterEqual, instant, start), comparison(Less, instant, end)});
    case NotEqual: return disjunction({comparison(Less, instant, start), comparison(GreaterEqual, instant, end)});
    case LessEqual: return comparison(Less, instant, end);
    case Greater: return comparison(GreaterEqual, instant, end);
    default: return comparison(op, instant, start);
  }
}

}  // namespace

Expr without_zone_cast(Scope& scope, const Expr& subject, CompareOp op, const Expr& bound) {
  if (subject->kind != ExprKind::Cast || subject->type.typmod >= 0 || scope.is_value(subject)) return nullptr;
  const Expr& inner = subject->arguments.front();
  const Type from = inner->type.with_typmod(-1);
  if (from.is(TypeId::TimestampTz) && subject->type.is(TypeId::Date)) return compare_day(scope, inner, op, bound);
  const bool converts = (from.is(TypeId::Timestamp) && subject->type.is(TypeId::TimestampTz)) ||
                        (from.is(TypeId::TimestampTz) && subject->type.is(TypeId::Timestamp));
  if (!converts || !assume_order_around(scope, cast(bound, types::TimestampTz))) return nullptr;
  return comparison(op, inner, cast(bound, from));
}

}  // namespace sluice::pushdown
