#include "core/time/output.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "core/time/time_zone.h"
#include "core/time/words.h"

namespace sluice {
namespace {

constexpr std::size_t kLongestAbbreviation = 10;

constexpr auto kDigitPairs = [] {
  std::array<std::array<char, 2>, 100> pairs{};
  for (std::size_t value = 0; value < pairs.size(); ++value) {
    pairs[value] = {static_cast<char>('0' + value / 10), static_cast<char>('0' + value % 10)};
  }
  return pairs;
}();

using TextBuffer = std::array<char, 64>;

// Builds one value's text on the stack, so that the output string grows once. With the buffer outside it, and all of it
// inlined into its users, its position stays in a register.
class Printer {
 public:
  explicit Printer(TextBuffer& buffer) : buffer_(buffer), end_(buffer.data()) {}

  void append_to(std::string& out) const { out.append(buffer_.data(), end_ - buffer_.data()); }

  Printer& put(char c) {
    *end_++ = c;
    return *this;
  }
  Printer& put(std::string_view text) {
    end_ = std::copy(text.begin(), text.end(), end_);
    return *this;
  }
  Printer& two_digits(unsigned value) {
    std::memcpy(end_, kDigitPairs[value].data(), 2);
    end_ += 2;
    return *this;
  }
  Printer& at_least_two_digits(unsigned value) {
    if (value >= 100) end_ = std::to_chars(end_, buffer_.end(), value / 100).ptr;
    return two_digits(value % 100);
  }

  Printer& year(CivilDate date) {
    const auto shown = static_cast<unsigned>(year_of_era(date.year));
    return at_least_two_digits(shown / 100).two_digits(shown % 100);
  }
  Printer& era(CivilDate date) { return date.year > 0 ? *this : put(" BC"); }

  Printer& date(CivilDate date, const EvalContext& context) {
    if (context.date_style == DateStyle::Iso) {
      return year(date).put('-').two_digits(date.month).put('-').two_digits(date.day);
    }
    const bool german = context.date_style == DateStyle::German;
    const bool day_first = german || context.date_order == DateOrder::Dmy;
    const char other_separator = context.date_style == DateStyle::Sql ? '/' : '-';
    const char separator = german ? '.' : other_separator;
    two_digits(day_first ? date.day : date.month).put(separator);
    return two_digits(day_first ? date.month : date.day).put(separator).year(date);
  }

  Printer& fraction(unsigned microseconds) {
    if (microseconds == 0) return *this;
    put('.').two_digits(microseconds / 10'000).two_digits(microseconds / 100 % 100).two_digits(microseconds % 100);
    while (end_[-1] == '0') --end_;
    return *this;
  }

  Printer& time(std::int64_t micros) {
    // Unsigned and narrow, since such divisions are the quickest.
    const auto seconds = static_cast<unsigned>(static_cast<std::uint64_t>(micros) / kMicrosPerSecond);
    two_digits(seconds / 3600).put(':').two_digits(seconds / 60 % 60).put(':').two_digits(seconds % 60);
    return fraction(static_cast<unsigned>(micros - seconds * kMicrosPerSecond));
  }

  Printer& offset(int east) {
    const unsigned seconds = std::abs(east);
    put(east < 0 ? '-' : '+').at_least_two_digits(seconds / 3600);
    if (seconds % 3600 != 0) put(':').two_digits(seconds / 60 % 60);
    if (seconds % 60 != 0) put(':').two_digits(seconds % 60);
    return *this;
  }

  // All but the zone and the era.
  Printer& timestamp(std::int64_t local, CivilDate civil, const EvalContext& context) {
    if (context.date_style != DateStyle::Postgres) return date(civil, context).put(' ').time(time_of(local));
    put(kDayNames[day_of_week(date_of(local))].substr(0, 3)).put(' ');
    const std::string_view month = kMonthNames[civil.month - 1].substr(0, 3);
    if (context.date_order == DateOrder::Dmy) {
      two_digits(civil.day).put(' ').put(month);
    } else {
      put(month).put(' ').two_digits(civil.day);
    }
    return put(' ').time(time_of(local)).put(' ').year(civil);
  }

 private:
  TextBuffer& buffer_;
  char* end_;
};

void append_infinity(std::string& out, std::int64_t value) { out += value > 0 ? "infinity" : "-infinity"; }

}  // namespace

[[gnu::flatten]] void append_date(std::string& out, std::int64_t date, const EvalContext& context) {
  if (!is_finite_time(date)) return append_infinity(out, date);
  const CivilDate civil = civil_from_days(date);
  TextBuffer buffer;
  Printer printer(buffer);
  printer.date(civil, context).era(civil).append_to(out);
}

[[gnu::flatten]] void append_time(std::string& out, std::int64_t time) {
  TextBuffer buffer;
  Printer printer(buffer);
  printer.time(time).append_to(out);
}

[[gnu::flatten]] void append_timestamp(std::string& out, std::int64_t timestamp, const EvalContext& context) {
  if (!is_finite_time(timestamp)) return append_infinity(out, timestamp);
  const CivilDate civil = civil_from_days(date_of(timestamp));
  TextBuffer buffer;
  Printer printer(buffer);
  printer.timestamp(timestamp, civil, context).era(civil).append_to(out);
}

[[gnu::flatten]] void append_timestamptz(std::string& out, std::int64_t instant, const EvalContext& context) {
  if (!is_finite_time(instant)) return append_infinity(out, instant);
  const TimeZone& zone = TimeZone::of(context);
  const int offset = zone.offset_at(instant);
  const std::int64_t local = instant + offset * kMicrosPerSecond;
  const CivilDate civil = civil_from_days(date_of(local));
  TextBuffer buffer;
  Printer printer(buffer);
  printer.timestamp(local, civil, context);
  if (context.date_style == DateStyle::Iso) {
    printer.offset(offset);
  } else {
    printer.put(' ').put(zone.at(instant).abbreviation.substr(0, kLongestAbbreviation));
  }
  printer.era(civil).append_to(out);
}

void append_zone_offset(std::string& out, int seconds_east) {
  TextBuffer buffer;
  Printer printer(buffer);
  printer.offset(seconds_east).append_to(out);
}

void append_second_fraction(std::string& out, int microseconds) {
  TextBuffer buffer;
  Printer printer(buffer);
  printer.fraction(std::abs(microseconds)).append_to(out);
}

}  // namespace sluice
