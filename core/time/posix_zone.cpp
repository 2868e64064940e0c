#include "core/time/posix_zone.h"

#include <algorithm>

#include "core/time/calendar.h"
#include "core/time/scanner.h"

namespace sluice {
namespace {

bool read_name(Scanner& in, std::string& name) {
  if (in.accept('<')) {
    name = in.take_while([](char c) { return c != '>'; });
    return in.accept('>');
  }
  name = in.take_while([](char c) { return !is_ascii_digit(c) && c != ',' && c != '-' && c != '+'; });
  return true;
}

bool read_number(Scanner& in, int low, int high, int& number) {
  if (!is_ascii_digit(in.peek())) return false;
  const std::optional<std::int64_t> value = in.integer();
  if (!value || *value < low || *value > high) return false;
  number = static_cast<int>(*value);
  return true;
}

bool read_seconds(Scanner& in, int& total) {
  const bool negative = in.accept('-');
  if (!negative) in.accept('+');
  int hours = 0;
  int minutes = 0;
  int seconds = 0;
  if (!read_number(in, 0, 7 * 24 - 1, hours)) return false;
  if (in.accept(':') && !read_number(in, 0, 59, minutes)) return false;
  if (in.accept(':') && !read_number(in, 0, 60, seconds)) return false;
  total = (hours * 3600 + minutes * 60 + seconds) * (negative ? -1 : 1);
  return true;
}

// POSIX counts offsets westwards.
bool read_offset(Scanner& in, int& east) {
  const bool valid = read_seconds(in, east);
  east = -east;
  return valid;
}

bool read_change(Scanner& in, PosixZone::Change& change) {
  if (!in.accept(',')) return false;
  change.form = in.peek();
  bool valid = false;
  if (in.accept('M')) {
    valid = read_number(in, 1, 12, change.month) && in.accept('.') && read_number(in, 1, 5, change.week) &&
            in.accept('.') && read_number(in, 0, 6, change.day);
  } else {
    valid = read_number(in, in.accept('J') ? 1 : 0, 365, change.day);
  }
  return valid && (!in.accept('/') || read_seconds(in, change.seconds));
}

std::int64_t date_of_change(const PosixZone::Change& change, int year) {
  const std::int64_t new_year = days_from_civil({year, 1, 1});
  if (change.form == 'J') return new_year + change.day - (is_leap_year(year) && change.day >= 60 ? 0 : 1);
  if (change.form != 'M') return new_year + change.day;
  const std::int64_t first = days_from_civil({year, change.month, 1});
  const std::int64_t days = floor_mod(change.day - day_of_week(first), 7) + std::int64_t{change.week - 1} * 7;
  return first + (days < days_in_month(year, change.month) ? days : days - 7);
}

}  // namespace

std::optional<PosixZone> PosixZone::parse(std::string_view rule) {
  Scanner in(rule);
  PosixZone zone;
  if (!read_name(in, zone.standard_name) || !read_offset(in, zone.standard_offset)) return std::nullopt;
  if (in.done()) return zone;
  if (!read_name(in, zone.daylight_name) || zone.daylight_name.empty()) return std::nullopt;
  zone.daylight_offset = zone.standard_offset + 3600;
  if (!in.done() && in.peek() != ',' && !read_offset(in, zone.daylight_offset)) return std::nullopt;
  if (!in.done() && !(read_change(in, zone.start) && read_change(in, zone.end) && in.done())) return std::nullopt;
  return zone;
}

ZoneOffset PosixZone::at(std::int64_t instant) const {
  if (!daylight_name.empty()) {
    const std::int64_t second = floor_div(instant, kMicrosPerSecond);
    const int year = civil_from_days(floor_div(second + standard_offset, kSecondsPerDay)).year;
    const std::int64_t from = date_of_change(start, year) * kSecondsPerDay + start.seconds - standard_offset;
    const std::int64_t until = date_of_change(end, year) * kSecondsPerDay + end.seconds - daylight_offset;
    const bool between = second >= std::min(from, until) && second < std::max(from, until);
    if (between == (from <= until)) return {daylight_offset, true, daylight_name};
  }
  return {standard_offset, false, standard_name};
}

}  // namespace sluice
