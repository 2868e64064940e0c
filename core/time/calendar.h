#pragma once

#include <cstdint>
#include <limits>

namespace sluice {

// The proleptic Gregorian calendar. A date counts days, and a timestamp microseconds, from 2000-01-01.

inline constexpr std::int64_t kMicrosPerSecond = 1'000'000;
inline constexpr std::int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr std::int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr std::int64_t kMicrosPerDay = 24 * kMicrosPerHour;
inline constexpr std::int64_t kSecondsPerDay = 86'400;
inline constexpr int kDaysPerMonth = 30;  // of an interval
inline constexpr int kMonthsPerYear = 12;

// Of both dates and timestamps.
inline constexpr std::int64_t kTimeMinusInfinity = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t kTimeInfinity = std::numeric_limits<std::int64_t>::max();
constexpr bool is_finite_time(std::int64_t value) { return value != kTimeMinusInfinity && value != kTimeInfinity; }

inline constexpr std::int64_t kUnixEpochDate = -10'957;
inline constexpr std::int64_t kUnixEpochTimestamp = kUnixEpochDate * kMicrosPerDay;
inline constexpr std::int64_t kFirstDate = -2'451'545;          // 4714-11-24 BC, Julian day 0
inline constexpr std::int64_t kEndDate = 2'145'031'949;         // 5874898-01-01
inline constexpr std::int64_t kEndTimestampDate = 106'751'983;  // 294277-01-01

constexpr bool is_valid_date(std::int64_t date) { return date >= kFirstDate && date < kEndDate; }
constexpr bool is_valid_timestamp(std::int64_t timestamp) {
  return timestamp >= kFirstDate * kMicrosPerDay && timestamp < kEndTimestampDate * kMicrosPerDay;
}

// For a positive divisor.
constexpr std::int64_t floor_div(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}
constexpr std::int64_t floor_mod(std::int64_t value, std::int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}

struct CivilDate {
  int year;  // 0 is 1 BC
  int month;
  int day;
};

constexpr bool is_leap_year(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }
constexpr int days_in_month(int year, int month) {
  if (month == 2) return is_leap_year(year) ? 29 : 28;
  return 30 + ((month + month / 8) & 1);
}
constexpr bool is_valid_civil(CivilDate date) {
  return date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= days_in_month(date.year, date.month);
}
// The year as it is written, with BC after it when `year` is not positive.
constexpr int year_of_era(int year) { return year > 0 ? year : 1 - year; }

// Both directions count in 400-year cycles of years that begin in March, so that the leap day comes last.
inline constexpr std::int64_t kDaysPer400Years = 146'097;
inline constexpr std::int64_t kMarchOfYearZero = -730'425;

constexpr std::int64_t days_from_civil(CivilDate date) {
  const std::int64_t year = std::int64_t{date.year} - (date.month <= 2 ? 1 : 0);
  const std::int64_t cycle = floor_div(year, 400);
  const std::int64_t years = year - cycle * 400;
  const std::int64_t day = (153 * (date.month + (date.month > 2 ? -3 : 9)) + 2) / 5 + std::int64_t{date.day} - 1;
  return kMarchOfYearZero + cycle * kDaysPer400Years + years * 365 + years / 4 - years / 100 + day;
}

constexpr CivilDate civil_from_days(std::int64_t date) {
  const std::int64_t cycle = floor_div(date - kMarchOfYearZero, kDaysPer400Years);
  const auto days = static_cast<unsigned>(date - kMarchOfYearZero - cycle * kDaysPer400Years);
  const unsigned years = (days - days / 1460 + days / 36'524 - days / 146'096) / 365;
  const unsigned day = days - (365 * years + years / 4 - years / 100);
  const unsigned month = (5 * day + 2) / 153;
  return {static_cast<int>(cycle * 400 + years + (month >= 10 ? 1 : 0)),
          static_cast<int>(month < 10 ? month + 3 : month - 9), static_cast<int>(day - (153 * month + 2) / 5 + 1)};
}

constexpr std::int64_t date_of(std::int64_t timestamp) { return floor_div(timestamp, kMicrosPerDay); }
constexpr std::int64_t time_of(std::int64_t timestamp) { return floor_mod(timestamp, kMicrosPerDay); }

constexpr int day_of_week(std::int64_t date) { return static_cast<int>(floor_mod(date + 6, 7)); }  // Sunday is 0
constexpr int iso_day_of_week(std::int64_t date) { return static_cast<int>(floor_mod(date + 5, 7)) + 1; }
constexpr int day_of_year(std::int64_t date) {
  return static_cast<int>(date - days_from_civil({civil_from_days(date).year, 1, 1})) + 1;
}

struct IsoWeek {
  int year;
  int week;
};

// A week belongs to the year of its Thursday.
constexpr IsoWeek iso_week_of(std::int64_t date) {
  const std::int64_t thursday = date + 4 - iso_day_of_week(date);
  return {civil_from_days(thursday).year, (day_of_year(thursday) - 1) / 7 + 1};
}
constexpr std::int64_t monday_of(IsoWeek week) {
  const std::int64_t in_first_week = days_from_civil({week.year, 1, 4});
  return in_first_week + 1 - iso_day_of_week(in_first_week) + (std::int64_t{week.week} - 1) * 7;
}

// A count of microseconds as a clock shows it. Every field has the sign of the count.
struct ClockTime {
  std::int64_t hour;
  int minute;
  int second;
  int microsecond;
};

constexpr ClockTime clock_from_micros(std::int64_t micros) {
  const std::int64_t seconds = micros / kMicrosPerSecond;
  return {seconds / 3600, static_cast<int>(seconds / 60 % 60), static_cast<int>(seconds % 60),
          static_cast<int>(micros % kMicrosPerSecond)};
}
constexpr std::int64_t micros_from_clock(ClockTime clock) {
  return ((clock.hour * 60 + clock.minute) * 60 + clock.second) * kMicrosPerSecond + clock.microsecond;
}

// A timetz. It is stored as one integer that orders by the time in UTC, then from east to west.
struct ZonedTime {
  std::int64_t time;
  int offset;  // seconds east of UTC, below kOffsetSpan / 2

  static constexpr std::int64_t kOffsetSpan = 1 << 22;
  constexpr std::int64_t packed() const { return (time - offset * kMicrosPerSecond) * kOffsetSpan - offset; }
  static constexpr ZonedTime unpack(std::int64_t packed) {
    const std::int64_t utc = floor_div(packed + kOffsetSpan / 2, kOffsetSpan);
    const auto offset = static_cast<int>(utc * kOffsetSpan - packed);
    return {utc + offset * kMicrosPerSecond, offset};
  }
};

// The system clock, as a timestamptz.
std::int64_t current_timestamp();

// These two throw 22008 for a value outside the type's range.
std::int64_t checked_timestamp(std::int64_t timestamp);
std::int64_t make_timestamp(std::int64_t date, std::int64_t time);

// A time, a timestamp or an interval's microseconds, rounded to a typmod's count of fractional digits (-1 keeps all).
std::int64_t round_to_precision(std::int64_t micros, int precision);

}  // namespace sluice
