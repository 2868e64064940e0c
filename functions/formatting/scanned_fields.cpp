#include "functions/formatting/scanned_fields.h"

#include <utility>

#include "core/error.h"
#include "core/time/calendar.h"

namespace sluice {
namespace {

using std::int64_t;
using Calendar = ScannedFields::Calendar;

class Assembler {
 public:
  Assembler(std::string_view text, const ScannedFields& fields) : text_(text), given_(fields) {}

  ScannedTimestamp assemble() {
    const ClockTime clock = clock_time();
    const int64_t date = calendar_date();
    require(clock.hour >= 0 && clock.hour < 24 && clock.minute >= 0 && clock.minute < 60 && clock.second >= 0 &&
            clock.second < 60 && clock.microsecond >= 0 && clock.microsecond < kMicrosPerSecond);
    return {date, micros_from_clock(clock), offset(), given_.precision};
  }

 private:
  void require(bool in_range) const {
    if (!in_range) throw SqlError(SqlState::DatetimeOverflow, "date/time field value out of range: {}", quoted(text_));
  }
  int narrow(int64_t value) const {
    require(std::in_range<int>(value));
    return static_cast<int>(value);
  }

  ClockTime clock_time() const {
    ClockTime clock = clock_from_micros(given_.second_of_day * kMicrosPerSecond);
    if (given_.hour != 0) clock.hour = given_.hour;
    if (given_.minute != 0) clock.minute = narrow(given_.minute);
    if (given_.second != 0) clock.second = narrow(given_.second);
    clock.microsecond = narrow(given_.milliseconds * 1000 + given_.microseconds);
    if (!given_.twelve_hour_clock) return clock;
    if (clock.hour < 1 || clock.hour > 12) {
      throw SqlError(SqlState::InvalidDatetimeFormat, "hour \"{}\" is invalid for the 12-hour clock", clock.hour)
          .with_hint("Use the 24-hour clock, or give an hour between 1 and 12.");
    }
    clock.hour = clock.hour % 12 + given_.is_pm * 12;
    return clock;
  }

  // Counted as astronomers do.
  int64_t year() const {
    const int era = given_.is_bc != 0 ? -1 : 1;
    if (given_.century == 0 || (given_.year != 0 && given_.year_digits > 2)) {
      return given_.year * era + (given_.year * era < 0 ? 1 : 0);
    }
    const int64_t century = given_.century * era;
    if (given_.year == 0) return (century > 0 ? century - 1 : century) * 100 + 1;
    const int64_t in_century = given_.year % 100 == 0 ? 100 : given_.year % 100;
    return century > 0 ? (century - 1) * 100 + in_century : (century + 1) * 100 - in_century + 1;
  }

  void set_date(int64_t date) {
    date_ = civil_from_days(date);
    has_year_ = has_month_ = has_day_ = true;
  }

  void apply_day_of_year(int64_t day_of_year) {
    if (date_.year == 0 && given_.is_bc == 0) {
      throw SqlError(SqlState::InvalidDatetimeFormat, "cannot calculate day of year without year information");
    }
    if (given_.calendar == Calendar::IsoWeeks) return set_date(monday_of({date_.year, 1}) + day_of_year - 1);
    int month = 1;
    for (; month <= kMonthsPerYear && day_of_year > days_in_month(date_.year, month); ++month) {
      day_of_year -= days_in_month(date_.year, month);
    }
    if (date_.month <= 1) date_.month = month;
    if (date_.day <= 1) date_.day = narrow(day_of_year);
    has_month_ = has_day_ = true;
  }

  int64_t calendar_date() {
    date_.year = narrow(year());
    has_year_ = given_.year != 0 || given_.century != 0;
    if (given_.julian_day != 0) set_date(kFirstDate + given_.julian_day);
    int64_t day_of_year = given_.day_of_year;
    if (given_.week != 0 && given_.calendar == Calendar::IsoWeeks) {
      const int64_t after_monday = given_.weekday > 1 ? given_.weekday - 2 : 6;
      set_date(monday_of({date_.year, narrow(given_.week)}) + (given_.weekday != 0 ? after_monday : 0));
    } else if (given_.week != 0) {
      day_of_year = (given_.week - 1) * 7 + 1;
    }
    const int64_t day = given_.week_of_month != 0 ? (given_.week_of_month - 1) * 7 + 1 : given_.day;
    if (day != 0) date_.day = narrow(day);
    if (given_.month != 0) date_.month = narrow(given_.month);
    has_day_ = has_day_ || day != 0;
    has_month_ = has_month_ || given_.month != 0;
    if (day_of_year != 0 && (date_.month <= 1 || date_.day <= 1)) apply_day_of_year(day_of_year);

    require(date_.month >= 1 && date_.month <= kMonthsPerYear && date_.day >= 1 && date_.day <= 31);
    require(!(has_year_ && has_month_ && has_day_) || is_valid_civil(date_));
    return days_from_civil(date_);
  }

  std::optional<int> offset() const {
    if (given_.zone_sign == 0) return std::nullopt;
    if (given_.zone_hours < 0 || given_.zone_hours > 15 || given_.zone_minutes < 0 || given_.zone_minutes > 59) {
      throw SqlError(SqlState::InvalidTimeZoneDisplacement, "time zone displacement out of range: {}", quoted(text_));
    }
    return narrow(given_.zone_sign * (given_.zone_hours * 60 + given_.zone_minutes) * 60);
  }

  const std::string_view text_;
  const ScannedFields given_;
  CivilDate date_ = {0, 1, 1};
  bool has_year_ = false;
  bool has_month_ = false;
  bool has_day_ = false;
};

}  // namespace

ScannedTimestamp assemble_timestamp(const ScannedFields& fields, std::string_view text) {
  return Assembler(text, fields).assemble();
}

}  // namespace sluice
