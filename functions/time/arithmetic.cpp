#include "functions/time/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "core/numeric/errors.h"

namespace sluice {
namespace {

SqlError interval_out_of_range() { return {SqlState::DatetimeOverflow, "interval out of range"}; }

std::int64_t truncated(double value) {
  if (!(value >= -0x1p63 && value < 0x1p63)) throw interval_out_of_range();
  return static_cast<std::int64_t>(value);
}

double to_six_places(double value) { return std::rint(value * 1e6) / 1e6; }

// Fractions of months spill into days, and fractions of days into time; never the other way.
IntervalValue from_scaled_fields(double micros, double days, double months) {
  const IntervalValue whole = make_interval(0, truncated(days), truncated(months));
  const double spilled_days = to_six_places((months - whole.months) * kDaysPerMonth);
  double seconds = to_six_places((days - whole.days + spilled_days - std::trunc(spilled_days)) * kSecondsPerDay);
  const double carried_days = std::trunc(seconds / kSecondsPerDay);
  seconds -= carried_days * kSecondsPerDay;
  return make_interval(truncated(std::rint(micros + seconds * kMicrosPerSecond)),
                       whole.days + truncated(carried_days) + truncated(spilled_days), whole.months);
}

// Gives `fine` the sign of `coarse`, by borrowing one of the latter.
void align_signs(std::int64_t& coarse, std::int64_t& fine, std::int64_t ratio) {
  if (coarse == 0 || fine == 0 || (coarse < 0) == (fine < 0)) return;
  const int sign = coarse < 0 ? -1 : 1;
  coarse -= sign;
  fine += sign * ratio;
}

void carry(std::int64_t& coarse, std::int64_t& fine, std::int64_t ratio) {
  coarse += fine / ratio;
  fine %= ratio;
}

std::int64_t add_months(std::int64_t date, std::int64_t months) {
  const CivilDate from = civil_from_days(date);
  const std::int64_t month_index = from.month - 1 + months;
  const auto year = static_cast<int>(from.year + floor_div(month_index, kMonthsPerYear));
  const auto month = static_cast<int>(floor_mod(month_index, kMonthsPerYear)) + 1;
  return days_from_civil({year, month, std::min(from.day, days_in_month(year, month))});
}

}  // namespace

IntervalValue make_interval(__int128 microseconds, std::int64_t days, std::int64_t months) {
  const auto narrowed = static_cast<std::int64_t>(microseconds);
  if (narrowed != microseconds || !std::in_range<std::int32_t>(days) || !std::in_range<std::int32_t>(months)) {
    throw interval_out_of_range();
  }
  return {narrowed, static_cast<std::int32_t>(days), static_cast<std::int32_t>(months)};
}

IntervalValue add_intervals(IntervalValue left, IntervalValue right) {
  return make_interval(static_cast<__int128>(left.microseconds) + right.microseconds,
                       std::int64_t{left.days} + right.days, std::int64_t{left.months} + right.months);
}

IntervalValue subtract_intervals(IntervalValue left, IntervalValue right) {
  return make_interval(static_cast<__int128>(left.microseconds) - right.microseconds,
                       std::int64_t{left.days} - right.days, std::int64_t{left.months} - right.months);
}

IntervalValue negate_interval(IntervalValue value) { return subtract_intervals({}, value); }

IntervalValue multiply_interval(IntervalValue value, double factor) {
  return from_scaled_fields(static_cast<double>(value.microseconds) * factor, value.days * factor,
                            value.months * factor);
}

IntervalValue divide_interval(IntervalValue value, double divisor) {
  if (divisor == 0) throw_division_by_zero();
  return from_scaled_fields(static_cast<double>(value.microseconds) / divisor, value.days / divisor,
                            value.months / divisor);
}

IntervalValue justify_hours(IntervalValue value) {
  std::int64_t days = value.days;
  carry(days, value.microseconds, kMicrosPerDay);
  align_signs(days, value.microseconds, kMicrosPerDay);
  return make_interval(value.microseconds, days, value.months);
}

IntervalValue justify_days(IntervalValue value) {
  std::int64_t months = value.months;
  std::int64_t days = value.days;
  carry(months, days, kDaysPerMonth);
  align_signs(months, days, kDaysPerMonth);
  return make_interval(value.microseconds, days, months);
}

IntervalValue justify_interval(IntervalValue value) {
  constexpr std::int64_t kMicrosPerMonth = kDaysPerMonth * kMicrosPerDay;
  std::int64_t months = std::int64_t{value.months} + value.days / kDaysPerMonth + value.microseconds / kMicrosPerMonth;
  std::int64_t rest = value.days % kDaysPerMonth * kMicrosPerDay + value.microseconds % kMicrosPerMonth;
  carry(months, rest, kMicrosPerMonth);
  align_signs(months, rest, kMicrosPerMonth);
  return make_interval(rest % kMicrosPerDay, rest / kMicrosPerDay, months);
}

std::int64_t add_to_timestamp(std::int64_t timestamp, IntervalValue interval, const TimeZone& zone) {
  if (!is_finite_time(timestamp)) return timestamp;
  if (interval.months != 0) {
    const std::int64_t local = zone.to_local(timestamp);
    timestamp = to_timestamptz(make_timestamp(add_months(date_of(local), interval.months), time_of(local)), zone);
  }
  if (interval.days != 0) {
    const std::int64_t local = zone.to_local(timestamp);
    timestamp = to_timestamptz(make_timestamp(date_of(local) + interval.days, time_of(local)), zone);
  }
  const bool overflows = __builtin_add_overflow(timestamp, interval.microseconds, &timestamp);
  return checked_timestamp(overflows ? kTimeInfinity : timestamp);
}

std::int64_t add_to_time(std::int64_t time, IntervalValue interval) {
  return time_of(time + interval.microseconds % kMicrosPerDay);
}

std::int64_t date_to_timestamp(std::int64_t date) {
  if (!is_finite_time(date)) return date;
  if (date >= kEndTimestampDate) throw SqlError(SqlState::DatetimeOverflow, "date out of range for timestamp");
  return date * kMicrosPerDay;
}

std::int64_t shift_timestamp(std::int64_t timestamp, std::int64_t seconds) {
  return add_to_timestamp(timestamp, {seconds * kMicrosPerSecond, 0, 0}, TimeZone::utc());
}

std::int64_t to_local_timestamp(std::int64_t instant, const TimeZone& zone) {
  return is_finite_time(instant) ? checked_timestamp(zone.to_local(instant)) : instant;
}

std::int64_t to_timestamptz(std::int64_t local, const TimeZone& zone) {
  return is_finite_time(local) ? checked_timestamp(zone.to_instant(local)) : local;
}

}  // namespace sluice
