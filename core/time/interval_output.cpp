#include <fmt/core.h>

#include <cstdlib>
#include <string_view>
#include <utility>

#include "core/scalar_text.h"
#include "core/time/output.h"

namespace sluice {
namespace {

class IntervalPrinter {
 public:
  IntervalPrinter(std::string& out, IntervalValue value)
      : out_(out), start_(out.size()), value_(value), clock_(clock_from_micros(value.microseconds)) {}

  // 1 year 2 mons -3 days +04:05:06
  void postgres() {
    bool after_negative = false;
    const auto field = [&](std::int64_t count, std::string_view unit) {
      if (count == 0) return;
      if (!empty()) out_ += ' ';
      if (after_negative && count > 0) out_ += '+';
      counted(count, unit);
      after_negative = count < 0;
    };
    field(years(), "year");
    field(months(), "mon");
    field(value_.days, "day");
    if (value_.microseconds == 0 && !empty()) return;
    if (!empty()) out_ += ' ';
    if (value_.microseconds < 0 || after_negative) out_ += sign_of(value_.microseconds);
    clock(2);
  }

  // @ 1 year 2 mons -3 days 4 hours 5 mins 6 secs ago
  void verbose() {
    int sign = 0;  // of the first field, which "ago" takes out of all
    const auto field = [&](std::int64_t count, std::string_view unit) {
      if (count == 0) return;
      if (sign == 0) sign = count < 0 ? -1 : 1;
      out_ += ' ';
      counted(count * sign, unit);
    };
    out_ += '@';
    field(years(), "year");
    field(months(), "mon");
    field(value_.days, "day");
    field(clock_.hour, "hour");
    field(clock_.minute, "min");
    if (micros_of_minute() != 0) {
      if (sign == 0) sign = micros_of_minute() < 0 ? -1 : 1;
      out_ += micros_of_minute() * sign < 0 ? " -" : " ";
      seconds(1);
      out_ += std::abs(micros_of_minute()) == kMicrosPerSecond ? " sec" : " secs";
    }
    if (sign == 0) out_ += " 0";
    if (sign < 0) out_ += " ago";
  }

  // 1-2, or 3 4:05:06, or with a sign on each part when the standard has no form for the value.
  void sql_standard() {
    const bool negative = value_.months < 0 || value_.days < 0 || value_.microseconds < 0;
    const bool positive = value_.months > 0 || value_.days > 0 || value_.microseconds > 0;
    const std::int64_t days = std::abs(std::int64_t{value_.days});
    if (!negative && !positive) {
      out_ += '0';
    } else if ((negative && positive) || (value_.months != 0 && (days != 0 || value_.microseconds != 0))) {
      print("{}{}-{} {}{} {}", sign_of(value_.months), std::abs(years()), std::abs(months()), sign_of(value_.days),
            days, sign_of(value_.microseconds));
      clock(1);
    } else if (value_.months != 0) {
      print("{}{}-{}", negative ? "-" : "", std::abs(years()), std::abs(months()));
    } else {
      if (negative) out_ += '-';
      if (days != 0) print("{} ", days);
      clock(1);
    }
  }

  // P1Y2M-3DT4H5M6S
  void iso_8601() {
    const auto field = [&](std::int64_t count, char designator) {
      if (count != 0) print("{}{}", count, designator);
    };
    const bool zero = value_.months == 0 && value_.days == 0 && value_.microseconds == 0;
    out_ += 'P';
    field(years(), 'Y');
    field(months(), 'M');
    field(value_.days, 'D');
    if (zero || value_.microseconds != 0) out_ += 'T';
    field(clock_.hour, 'H');
    field(clock_.minute, 'M');
    if (!zero && micros_of_minute() == 0) return;
    if (micros_of_minute() < 0) out_ += '-';
    seconds(1);
    out_ += 'S';
  }

 private:
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    out_ += fmt::format(format, std::forward<Args>(args)...);
  }

  static char sign_of(std::int64_t value) { return value < 0 ? '-' : '+'; }
  bool empty() const { return out_.size() == start_; }
  int years() const { return value_.months / kMonthsPerYear; }
  int months() const { return value_.months % kMonthsPerYear; }
  std::int64_t micros_of_minute() const { return value_.microseconds % kMicrosPerMinute; }

  void counted(std::int64_t count, std::string_view unit) {
    append_integer(count, out_);
    out_ += ' ';
    out_ += unit;
    if (count != 1) out_ += 's';
  }
  // `width` is 1 or 2.
  void magnitude(std::int64_t value, int width) {
    const std::int64_t size = std::abs(value);
    if (size >= 100) return append_integer(size, out_);
    if (size >= 10 || width == 2) out_ += static_cast<char>('0' + size / 10);
    out_ += static_cast<char>('0' + size % 10);
  }
  void seconds(int width) {
    magnitude(clock_.second, width);
    append_second_fraction(out_, clock_.microsecond);
  }
  void clock(int hour_width) {
    magnitude(clock_.hour, hour_width);
    out_ += ':';
    magnitude(clock_.minute, 2);
    out_ += ':';
    seconds(2);
  }

  std::string& out_;
  const std::size_t start_;
  const IntervalValue value_;
  const ClockTime clock_;
};

}  // namespace

void append_interval(std::string& out, IntervalValue interval, IntervalStyle style) {
  IntervalPrinter printer(out, interval);
  switch (style) {
    case IntervalStyle::Postgres: return printer.postgres();
    case IntervalStyle::PostgresVerbose: return printer.verbose();
    case IntervalStyle::SqlStandard: return printer.sql_standard();
    case IntervalStyle::Iso8601: return printer.iso_8601();
  }
}

}  // namespace sluice
