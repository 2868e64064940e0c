#include <cmath>

#include "core/error.h"
#include "core/time/tokens.h"
#include "core/time/zone_abbreviations.h"
#include "functions/kernel/prepared.h"
#include "functions/time/arithmetic.h"
#include "functions/time/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;

// A negative year is BC.
int64_t date_from_fields(int64_t year, int64_t month, int64_t day) {
  const CivilDate civil = {static_cast<int>(year < 0 ? year + 1 : year), static_cast<int>(month),
                           static_cast<int>(day)};
  const bool exists = year != 0 && is_valid_civil(civil);
  if (exists && is_valid_date(days_from_civil(civil))) return days_from_civil(civil);
  throw SqlError(SqlState::DatetimeOverflow, "date {}out of range: {}-{:02}-{:02}", exists ? "" : "field value ", year,
                 month, day);
}

int64_t time_from_fields(int64_t hour, int64_t minute, double second) {
  const double micros = std::rint(second * kMicrosPerSecond);
  if (hour >= 0 && minute >= 0 && minute < 60 && micros >= 0 && micros <= kMicrosPerMinute) {
    const int64_t time = hour * kMicrosPerHour + minute * kMicrosPerMinute + static_cast<int64_t>(micros);
    if (time <= kMicrosPerDay) return time;
  }
  throw SqlError(SqlState::DatetimeOverflow, "time field value out of range: {}:{:02}:{:02g}", hour, minute, second);
}

int64_t timestamp_from_fields(int64_t year, int64_t month, int64_t day, int64_t hour, int64_t minute, double second) {
  const int64_t date = date_from_fields(year, month, day);
  return make_timestamp(date, time_from_fields(hour, minute, second));
}

int64_t timestamptz_from_fields(Scope& scope, int64_t year, int64_t month, int64_t day, int64_t hour, int64_t minute,
                                double second) {
  return to_timestamptz(timestamp_from_fields(year, month, day, hour, minute, second), TimeZone::of(scope.context));
}

// Here +3 is east of UTC, where a POSIX rule would put it west.
ZoneReference zone_or_offset(std::string_view name) {
  if (!name.empty() && is_ascii_digit(name[0])) {
    throw SqlError(SqlState::InvalidParameterValue, "invalid input syntax for type numeric time zone: {}",
                   quoted(name));
  }
  try {
    return ZoneReference(TimeInput(name, "numeric time zone").read_zone_offset(name));
  } catch (const SqlError& error) {
    if (error.state() == SqlState::InvalidDatetimeFormat) return ZoneReference::named(name);
    throw SqlError(SqlState::InvalidParameterValue, "numeric time zone {} out of range", quoted(name));
  }
}

Vector timestamptz_in_zone(const KernelCall& call) {
  const Vector locals = vectorise<timestamp_from_fields>(call);
  return map_prepared(call, 6, zone_or_offset, [&](const ZoneReference& zone, std::size_t row, Arena&) {
    const auto local = locals.get<int64_t>(row);
    return shift_timestamp(local, -zone.offset_of_local(local));
  });
}

IntervalValue interval_from_fields(int64_t years, int64_t months, int64_t weeks, int64_t days, int64_t hours,
                                   int64_t minutes, double seconds) {
  const IntervalValue whole = make_interval(static_cast<__int128>(hours * 60 + minutes) * kMicrosPerMinute,
                                            weeks * 7 + days, years * kMonthsPerYear + months);
  return add_intervals(whole, multiply_interval({kMicrosPerSecond, 0, 0}, seconds));
}

int64_t from_unix_time(double seconds) {
  if (std::isnan(seconds)) throw SqlError(SqlState::DatetimeOverflow, "timestamp cannot be NaN");
  if (std::isinf(seconds)) return seconds < 0 ? kTimeMinusInfinity : kTimeInfinity;
  const double micros = std::rint((seconds + kUnixEpochDate * kSecondsPerDay) * kMicrosPerSecond);
  if (std::abs(micros) >= 0x1p63 || !is_valid_timestamp(static_cast<int64_t>(micros))) {
    throw SqlError(SqlState::DatetimeOverflow, "timestamp out of range: \"{:g}\"", seconds);
  }
  return static_cast<int64_t>(micros);
}

// clang-format off
constexpr Function kFunctions[] = {
    {"make_date", {Int4, Int4, Int4}, Date, Immutable, vectorise<date_from_fields>, 0, {}, "year, month, day"},
    {"make_time", {Int4, Int4, Float8}, Time, Immutable, vectorise<time_from_fields>, 0, {}, "hour, min, sec"},
    {"make_timestamp", {Int4, Int4, Int4, Int4, Int4, Float8}, Timestamp, Immutable,
     vectorise<timestamp_from_fields>, 0, {}, "year, month, mday, hour, min, sec"},
    {"make_timestamptz", {Int4, Int4, Int4, Int4, Int4, Float8}, TimestampTz, Stable,
     vectorise<timestamptz_from_fields>, 0, {}, "year, month, mday, hour, min, sec"},
    {"make_timestamptz", {Int4, Int4, Int4, Int4, Int4, Float8, Text}, TimestampTz, Stable,
     timestamptz_in_zone, 0, {}, "year, month, mday, hour, min, sec, timezone"},
    {"make_interval", {Int4, Int4, Int4, Int4, Int4, Int4, Float8}, Interval, Immutable,
     vectorise<interval_from_fields>, 0, {}, "years=0, months=0, weeks=0, days=0, hours=0, mins=0, secs=0"},
    {"to_timestamp", {Float8}, TimestampTz, Immutable, vectorise<from_unix_time>},
};
// clang-format on

}  // namespace

Family time_construction_family() { return {"Making dates and times", kFunctions}; }

}  // namespace sluice
