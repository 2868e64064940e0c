#include "core/error.h"
#include "core/time/interval.h"
#include "core/time/zone_abbreviations.h"
#include "functions/kernel/prepared.h"
#include "functions/time/arithmetic.h"
#include "functions/time/families.h"
#include "functions/time/units.h"

namespace sluice {
namespace {

using namespace types;
using enum TimeUnit;
using std::int64_t;

constexpr UnitSet kTimestampUnits = kIntervalUnits | UnitSet{Week};

// In microseconds for a unit of the clock, and in months for a unit of whole months.
constexpr int64_t length_of(TimeUnit unit) {
  switch (unit) {
    case Millisecond: return 1000;
    case Second: return kMicrosPerSecond;
    case Minute: return kMicrosPerMinute;
    case Hour: return kMicrosPerHour;
    case Quarter: return 3;
    case Year: return 12;
    case Decade: return 120;
    case Century: return 1200;
    case Millennium: return 12'000;
    default: return 1;
  }
}

int64_t first_day_of(TimeUnit unit, int64_t date) {
  if (unit == Day) return date;
  if (unit == Week) return date + 1 - iso_day_of_week(date);
  const CivilDate civil = civil_from_days(date);
  switch (unit) {
    case Month: return date + 1 - civil.day;
    case Quarter: return days_from_civil({civil.year, civil.month - (civil.month - 1) % 3, 1});
    case Year: return days_from_civil({civil.year, 1, 1});
    default:
      // Centuries and millennia begin with their year 1, decades with their year 0.
      const int64_t years_into = floor_mod(civil.year - (unit == Decade ? 0 : 1), length_of(unit) / kMonthsPerYear);
      return days_from_civil({static_cast<int>(civil.year - years_into), 1, 1});
  }
}

// Within a day the offset stays; the start of a day has its own.
template <class Zone>
int64_t truncate_in(const Zone& zone, TimeUnit unit, int64_t instant) {
  if (!is_finite_time(instant)) return instant;
  const int64_t local = instant + zone.offset_at(instant) * kMicrosPerSecond;
  if (kClockUnits.has(unit)) return checked_timestamp(instant - floor_mod(local, length_of(unit)));
  const int64_t midnight = first_day_of(unit, date_of(local)) * kMicrosPerDay;
  return checked_timestamp(midnight - zone.offset_of_local(midnight) * kMicrosPerSecond);
}

IntervalValue truncate_interval(TimeUnit unit, IntervalValue value) {
  const int64_t length = length_of(unit);
  if (kClockUnits.has(unit)) return {value.microseconds / length * length, value.days, value.months};
  return make_interval(0, unit == Day ? value.days : 0, value.months / length * length);
}

template <class Truncate>
Vector map_units(const KernelCall& call, UnitSet supported, Truncate truncate) {
  return map_prepared(
      call, 0, [&](std::string_view word) { return resolve_unit(word, call.result_type, supported); },
      [&](TimeUnit unit, std::size_t row, Arena&) { return truncate(unit, row); });
}

Vector truncate_timestamps(const KernelCall& call) {
  const TimeZone& zone = calendar_zone(call.result_type, call.context);
  return map_units(call, kTimestampUnits, [&](TimeUnit unit, std::size_t row) {
    return truncate_in(zone, unit, call.arguments[1].get<int64_t>(row));
  });
}

// An abbreviation that stands for a zone follows all of that zone's changes here.
ZoneReference whole_zone(std::string_view name) {
  const ZoneReference zone = ZoneReference::named(name);
  return zone.zone() != nullptr ? ZoneReference(*zone.zone()) : zone;
}

Vector truncate_in_named_zone(const KernelCall& call) {
  Prepared zones(call.arguments[2], whole_zone);
  return map_units(call, kTimestampUnits, [&](TimeUnit unit, std::size_t row) {
    return truncate_in(zones.at(row), unit, call.arguments[1].get<int64_t>(row));
  });
}

Vector truncate_intervals(const KernelCall& call) {
  return map_units(call, kIntervalUnits, [&](TimeUnit unit, std::size_t row) {
    return truncate_interval(unit, call.arguments[1].get<IntervalValue>(row));
  });
}

int64_t date_bin(IntervalValue stride, int64_t timestamp, int64_t origin) {
  if (!is_finite_time(timestamp)) return timestamp;
  if (!is_finite_time(origin)) throw SqlError(SqlState::DatetimeOverflow, "origin out of range");
  if (stride.months != 0) {
    throw SqlError(SqlState::FeatureNotSupported,
                   "timestamps cannot be binned into intervals containing months or years");
  }
  const int64_t width = make_interval(interval_span(stride), 0, 0).microseconds;
  if (width <= 0) throw SqlError(SqlState::DatetimeOverflow, "stride must be greater than zero");
  const int64_t distance = make_interval(static_cast<__int128>(timestamp) - origin, 0, 0).microseconds;
  return add_to_timestamp(timestamp, {-floor_mod(distance, width), 0, 0}, TimeZone::utc());
}

constexpr Function kFunctions[] = {
    {"date_trunc", {Text, Timestamp}, Timestamp, Immutable, truncate_timestamps},
    {"date_trunc", {Text, TimestampTz}, TimestampTz, Stable, truncate_timestamps},
    {"date_trunc", {Text, TimestampTz, Text}, TimestampTz, Stable, truncate_in_named_zone},
    {"date_trunc", {Text, Interval}, Interval, Immutable, truncate_intervals},
    {"date_bin", {Interval, Timestamp, Timestamp}, Timestamp, Immutable, vectorise<date_bin>},
    {"date_bin", {Interval, TimestampTz, TimestampTz}, TimestampTz, Immutable, vectorise<date_bin>},
};

}  // namespace

Family time_truncation_family() { return {"Truncating dates and times", kFunctions}; }

}  // namespace sluice
