#pragma once

#include <cstdint>

#include "core/time/calendar.h"
#include "core/time/time_zone.h"
#include "core/value.h"

namespace sluice {

// The zone whose calendar a value of this type follows. A timestamp without a zone behaves as one in UTC.
inline const TimeZone& calendar_zone(Type type, const EvalContext& context) {
  return type.is(TypeId::TimestampTz) ? TimeZone::of(context) : TimeZone::utc();
}

// The rest keep infinities, and throw 22008 for a result out of range.

IntervalValue make_interval(__int128 microseconds, std::int64_t days, std::int64_t months);
IntervalValue add_intervals(IntervalValue left, IntervalValue right);
IntervalValue subtract_intervals(IntervalValue left, IntervalValue right);
IntervalValue negate_interval(IntervalValue value);
IntervalValue multiply_interval(IntervalValue value, double factor);
IntervalValue divide_interval(IntervalValue value, double divisor);
IntervalValue justify_hours(IntervalValue value);
IntervalValue justify_days(IntervalValue value);
IntervalValue justify_interval(IntervalValue value);

// Months and days move the date on the calendar of `zone`.
std::int64_t add_to_timestamp(std::int64_t timestamp, IntervalValue interval, const TimeZone& zone);
std::int64_t add_to_time(std::int64_t time, IntervalValue interval);

std::int64_t date_to_timestamp(std::int64_t date);
std::int64_t shift_timestamp(std::int64_t timestamp, std::int64_t seconds);
std::int64_t to_local_timestamp(std::int64_t instant, const TimeZone& zone);
std::int64_t to_timestamptz(std::int64_t local, const TimeZone& zone);

}  // namespace sluice
