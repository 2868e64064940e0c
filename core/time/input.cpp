#include "core/time/input.h"

#include <optional>

#include "core/time/date_time_parser.h"

namespace sluice {
namespace {

// Sources send ISO text by the million, so it is read in place. Anything else goes to the general parser.

constexpr std::size_t kDateLength = 10;
constexpr std::size_t kClockLength = 8;
constexpr int kNotDigits = 1 << 20;

int two_digits(const char* text) {
  return is_ascii_digit(text[0]) && is_ascii_digit(text[1]) ? (text[0] - '0') * 10 + (text[1] - '0') : kNotDigits;
}

// Removes yyyy-mm-dd from the front of `text`.
bool take_iso_date(std::string_view& text, std::int64_t& date) {
  if (text.size() < kDateLength || text[4] != '-' || text[7] != '-') return false;
  const char* at = text.data();
  const CivilDate civil = {two_digits(at) * 100 + two_digits(at + 2), two_digits(at + 5), two_digits(at + 8)};
  if (civil.year < 1 || civil.year > 9999 || !is_valid_civil(civil)) return false;
  date = days_from_civil(civil);
  text.remove_prefix(kDateLength);
  return true;
}

// Removes hh:mm:ss and up to six fractional digits.
bool take_iso_clock(std::string_view& text, std::int64_t& time) {
  if (text.size() < kClockLength || text[2] != ':' || text[5] != ':') return false;
  ClockTime clock = {two_digits(text.data()), two_digits(text.data() + 3), two_digits(text.data() + 6), 0};
  if (clock.hour > 23 || clock.minute > 59 || clock.second > 59) return false;
  std::size_t end = kClockLength;
  if (end < text.size() && text[end] == '.') {
    ++end;
    for (int weight = 100'000; weight > 0 && end < text.size() && is_ascii_digit(text[end]); weight /= 10) {
      clock.microsecond += (text[end++] - '0') * weight;
    }
  }
  time = micros_from_clock(clock);
  text.remove_prefix(end);
  return true;
}

bool take_iso_timestamp(std::string_view& text, std::int64_t& local) {
  std::int64_t date = 0;
  std::int64_t time = 0;
  if (!take_iso_date(text, date)) return false;
  if (!text.empty()) {
    if (text[0] != ' ' && text[0] != 'T') return false;
    text.remove_prefix(1);
    if (!take_iso_clock(text, time)) return false;
  }
  local = date * kMicrosPerDay + time;
  return true;
}

// Z, +hh or +hh:mm.
std::optional<int> iso_offset(std::string_view text) {
  if (text == "Z") return 0;
  const bool has_minutes = text.size() == 6 && text[3] == ':';
  if ((text.size() != 3 && !has_minutes) || (text[0] != '+' && text[0] != '-')) return std::nullopt;
  const int hours = two_digits(text.data() + 1);
  const int minutes = has_minutes ? two_digits(text.data() + 4) : 0;
  if (hours > 15 || minutes > 59) return std::nullopt;
  return (hours * 3600 + minutes * 60) * (text[0] == '-' ? -1 : 1);
}

// A day's margin on each side leaves room for any zone's offset.
bool is_near_timestamp_range(std::int64_t date) { return date >= kFirstDate - 1 && date <= kEndTimestampDate; }

int offset_of(const DateTimeParts& parts, std::int64_t date, const EvalContext& context) {
  if (!is_near_timestamp_range(date)) date = 0;
  const ZoneReference zone = parts.zone.value_or(ZoneReference(TimeZone::of(context)));
  return zone.offset_of_local(date * kMicrosPerDay + parts.time);
}

std::int64_t parse_any_timestamp(std::string_view text, bool zoned, const EvalContext& context) {
  const DateTimeParts parts = parse_date_and_time({text, zoned ? "timestamp with time zone" : "timestamp"}, context);
  const std::int64_t date = parts.date.value_or(0);
  if (!is_finite_time(date)) return date;
  const std::int64_t time = parts.time - (zoned ? offset_of(parts, date, context) * kMicrosPerSecond : 0);
  const __int128 timestamp = static_cast<__int128>(date) * kMicrosPerDay + time;
  if (timestamp > kTimeInfinity || !is_near_timestamp_range(date) ||
      !is_valid_timestamp(static_cast<std::int64_t>(timestamp))) {
    throw SqlError(SqlState::DatetimeOverflow, "timestamp out of range: {}", quoted(text));
  }
  return static_cast<std::int64_t>(timestamp);
}

}  // namespace

std::int64_t parse_date(std::string_view text, const EvalContext& context) {
  std::int64_t date = 0;
  if (text.size() == kDateLength && take_iso_date(text, date)) return date;
  date = parse_date_and_time({text, "date"}, context).date.value_or(0);
  if (is_finite_time(date) && !is_valid_date(date)) {
    throw SqlError(SqlState::DatetimeOverflow, "date out of range: {}", quoted(text));
  }
  return date;
}

std::int64_t parse_time(std::string_view text, const EvalContext& context) {
  std::int64_t time = 0;
  if (std::string_view rest = text; take_iso_clock(rest, time) && rest.empty()) return time;
  return parse_time_of_day({text, "time"}, context).time;
}

ZonedTime parse_timetz(std::string_view text, const EvalContext& context) {
  const DateTimeParts parts = parse_time_of_day({text, "time with time zone"}, context);
  const std::int64_t today = date_of(TimeZone::of(context).to_local(context.transaction_start));
  return {parts.time, offset_of(parts, parts.date.value_or(today), context)};
}

std::int64_t parse_timestamp(std::string_view text, const EvalContext& context) {
  std::int64_t local = 0;
  if (std::string_view rest = text; take_iso_timestamp(rest, local) && rest.empty()) return local;
  return parse_any_timestamp(text, false, context);
}

std::int64_t parse_timestamptz(std::string_view text, const EvalContext& context) {
  std::int64_t local = 0;
  if (std::string_view rest = text; take_iso_timestamp(rest, local)) {
    if (rest.empty()) return TimeZone::of(context).to_instant(local);
    if (const std::optional<int> offset = iso_offset(rest)) return local - *offset * kMicrosPerSecond;
  }
  return parse_any_timestamp(text, true, context);
}

}  // namespace sluice
