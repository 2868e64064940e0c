#include <cmath>
#include <limits>
#include <optional>

#include "core/numeric/numeric.h"
#include "functions/kernel/prepared.h"
#include "functions/time/arithmetic.h"
#include "functions/time/families.h"
#include "functions/time/units.h"

namespace sluice {
namespace {

using namespace types;
using enum TimeUnit;
using std::int64_t;

constexpr UnitSet kZoneUnits = {Timezone, TimezoneHour, TimezoneMinute};
constexpr UnitSet kGrowingUnits = kYearUnits | UnitSet{IsoYear, Julian, Epoch};  // infinite for an infinite value
constexpr UnitSet kDateUnits = kGrowingUnits | UnitSet{Day, Week, Month, Quarter, DayOfWeek, IsoDayOfWeek, DayOfYear};
constexpr int64_t kSecondsPerMonth = kDaysPerMonth * kSecondsPerDay;
constexpr int64_t kSecondsPerYear = 365 * kSecondsPerDay + kSecondsPerDay / 4;

// The results of extract().
struct Exact {
  using Result = NumericValue;
  Arena& arena;

  static Result integer(int64_t value) { return NumericValue::small(value); }
  static Result infinity(int64_t sign) { return numeric_infinity(sign < 0 ? -1 : 1); }
  static Result seconds(int64_t micros) { return NumericValue::small(micros, 6); }
  static Result milliseconds(int64_t micros) { return NumericValue::small(micros, 3); }
  Result epoch(Int128 micros, std::initializer_list<int64_t> more_seconds = {}) const {
    for (const int64_t term : more_seconds) micros += Int128{term} * kMicrosPerSecond;
    return numeric_from_int128(micros, 6, arena);
  }
  Result days(int64_t whole, int64_t time) const {
    return numeric_add(integer(whole), numeric_divide(integer(time), integer(kMicrosPerDay), arena), arena);
  }
};

// The results of date_part(), with terms added in the order that gives PostgreSQL's last digits.
struct Approximate {
  using Result = double;
  Arena& arena;

  static Result integer(int64_t value) { return static_cast<double>(value); }
  static Result infinity(int64_t sign) { return std::copysign(std::numeric_limits<double>::infinity(), integer(sign)); }
  static Result seconds(int64_t micros) {
    return integer(micros / kMicrosPerSecond) + integer(micros % kMicrosPerSecond) / 1e6;
  }
  static Result milliseconds(int64_t micros) {
    return integer(micros / kMicrosPerSecond * 1000) + integer(micros % kMicrosPerSecond) / 1e3;
  }
  static Result epoch(Int128 micros, std::initializer_list<int64_t> more_seconds = {}) {
    double total = static_cast<double>(micros) / 1e6;
    for (const int64_t term : more_seconds) total += integer(term);
    return total;
  }
  static Result days(int64_t whole, int64_t time) { return integer(whole) + seconds(time) / kSecondsPerDay; }
};

// There is no year 0, nor a century or millennium 0.
int64_t period_of_year(int year, int length) {
  return year > 0 ? (year + length - 1) / length : -((length - year) / length);
}

int64_t calendar_field(TimeUnit unit, int64_t date) {
  switch (unit) {
    case Year: return period_of_year(civil_from_days(date).year, 1);
    case Month: return civil_from_days(date).month;
    case Day: return civil_from_days(date).day;
    case Quarter: return (civil_from_days(date).month + 2) / 3;
    case Week: return iso_week_of(date).week;
    case Decade: return floor_div(civil_from_days(date).year, 10);
    case Century: return period_of_year(civil_from_days(date).year, 100);
    case Millennium: return period_of_year(civil_from_days(date).year, 1000);
    case IsoYear: return period_of_year(iso_week_of(date).year, 1);
    case DayOfWeek: return day_of_week(date);
    case IsoDayOfWeek: return iso_day_of_week(date);
    case DayOfYear: return day_of_year(date);
    case Julian: return date - kFirstDate;
    default: return (date - kUnixEpochDate) * kSecondsPerDay;
  }
}

template <class Number>
auto clock_field(TimeUnit unit, int64_t micros, int offset = 0) {
  switch (unit) {
    case Hour: return Number::integer(micros / kMicrosPerHour);
    case Minute: return Number::integer(micros / kMicrosPerMinute % 60);
    case Second: return Number::seconds(micros % kMicrosPerMinute);
    case Millisecond: return Number::milliseconds(micros % kMicrosPerMinute);
    case Microsecond: return Number::integer(micros % kMicrosPerMinute);
    case TimezoneHour: return Number::integer(offset / 3600);
    case TimezoneMinute: return Number::integer(offset / 60 % 60);
    default: return Number::integer(offset);
  }
}

template <class Number>
using FieldValue = std::optional<typename Number::Result>;

template <class Number>
FieldValue<Number> field_of_infinity(TimeUnit unit, int64_t value) {
  return kGrowingUnits.has(unit) ? FieldValue<Number>(Number::infinity(value)) : std::nullopt;
}

template <class Number>
FieldValue<Number> date_field(Number /*number*/, TimeUnit unit, int64_t date, const TimeZone& /*zone*/) {
  if (!is_finite_time(date)) return field_of_infinity<Number>(unit, date);
  return Number::integer(calendar_field(unit, date));
}

template <class Number>
FieldValue<Number> timestamp_field(Number number, TimeUnit unit, int64_t instant, const TimeZone& zone) {
  if (!is_finite_time(instant)) return field_of_infinity<Number>(unit, instant);
  if (unit == Epoch) return number.epoch(Int128{instant} - kUnixEpochTimestamp);
  const int offset = zone.offset_at(instant);
  const int64_t local = instant + offset * kMicrosPerSecond;
  if (unit == Julian) return number.days(date_of(local) - kFirstDate, time_of(local));
  if (kDateUnits.has(unit)) return Number::integer(calendar_field(unit, date_of(local)));
  return clock_field<Number>(unit, time_of(local), offset);
}

template <class Number>
FieldValue<Number> midnight_field(Number number, TimeUnit unit, int64_t date, const TimeZone& zone) {
  return timestamp_field(number, unit, date_to_timestamp(date), zone);
}

template <class Number>
FieldValue<Number> time_field(Number number, TimeUnit unit, int64_t time, const TimeZone& /*zone*/) {
  return unit == Epoch ? number.epoch(time) : clock_field<Number>(unit, time);
}

template <class Number>
FieldValue<Number> timetz_field(Number number, TimeUnit unit, int64_t packed, const TimeZone& /*zone*/) {
  const ZonedTime value = ZonedTime::unpack(packed);
  return unit == Epoch ? number.epoch(value.time, {-value.offset})
                       : clock_field<Number>(unit, value.time, value.offset);
}

template <class Number>
FieldValue<Number> interval_field(Number number, TimeUnit unit, IntervalValue value, const TimeZone& /*zone*/) {
  const int years = value.months / kMonthsPerYear;
  const int months = value.months % kMonthsPerYear;
  switch (unit) {
    case Day: return Number::integer(value.days);
    case Month: return Number::integer(months);
    case Quarter: return Number::integer(months / 3 + 1);
    case Year: return Number::integer(years);
    case Decade: return Number::integer(years / 10);
    case Century: return Number::integer(years / 100);
    case Millennium: return Number::integer(years / 1000);
    case Epoch:
      return number.epoch(value.microseconds,
                          {years * kSecondsPerYear, months * kSecondsPerMonth, value.days * kSecondsPerDay});
    default: return clock_field<Number>(unit, value.microseconds);
  }
}

TimeUnit resolve_for(std::string_view word, Type type) {
  switch (type.id) {
    case TypeId::Date: return resolve_field(word, type, kDateUnits);
    case TypeId::Time: return resolve_field(word, type, kClockUnits | UnitSet{Epoch});
    case TypeId::TimeTz: return resolve_field(word, type, kClockUnits | kZoneUnits | UnitSet{Epoch});
    case TypeId::Timestamp: return resolve_field(word, type, kDateUnits | kClockUnits);
    case TypeId::TimestampTz: return resolve_field(word, type, kDateUnits | kClockUnits | kZoneUnits);
    default: return resolve_field(word, type, kIntervalUnits | UnitSet{Epoch});
  }
}

template <class Number, auto FieldOf, class Argument = int64_t>
Vector fields(const KernelCall& call) {
  const Vector& values = call.arguments[1];
  // date_part() sees a date as its midnight.
  const Type type = values.type().is(TypeId::Date) && is_float(call.result_type) ? Timestamp : values.type();
  const TimeZone& zone = calendar_zone(type, call.context);
  return map_prepared(
      call, 0, [&](std::string_view word) { return resolve_for(word, type); },
      [&](TimeUnit unit, std::size_t row, Arena& arena) {
        return FieldOf(Number{arena}, unit, values.get<Argument>(row), zone);
      });
}

constexpr Function kFunctions[] = {
    {"extract", {Text, Date}, Numeric, Immutable, fields<Exact, date_field<Exact>>},
    {"extract", {Text, Time}, Numeric, Immutable, fields<Exact, time_field<Exact>>},
    {"extract", {Text, TimeTz}, Numeric, Immutable, fields<Exact, timetz_field<Exact>>},
    {"extract", {Text, Timestamp}, Numeric, Immutable, fields<Exact, timestamp_field<Exact>>},
    {"extract", {Text, TimestampTz}, Numeric, Stable, fields<Exact, timestamp_field<Exact>>},
    {"extract", {Text, Interval}, Numeric, Immutable, fields<Exact, interval_field<Exact>, IntervalValue>},
    {"date_part", {Text, Date}, Float8, Immutable, fields<Approximate, midnight_field<Approximate>>},
    {"date_part", {Text, Time}, Float8, Immutable, fields<Approximate, time_field<Approximate>>},
    {"date_part", {Text, TimeTz}, Float8, Immutable, fields<Approximate, timetz_field<Approximate>>},
    {"date_part", {Text, Timestamp}, Float8, Immutable, fields<Approximate, timestamp_field<Approximate>>},
    {"date_part", {Text, TimestampTz}, Float8, Stable, fields<Approximate, timestamp_field<Approximate>>},
    {"date_part", {Text, Interval}, Float8, Immutable, fields<Approximate, interval_field<Approximate>, IntervalValue>},
};

}  // namespace

Family time_field_family() { return {"Fields of dates and times", kFunctions}; }

}  // namespace sluice
