#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/time/input.h"
#include "core/time/interval.h"
#include "core/time/tokens.h"
#include "core/time/words.h"

namespace sluice {
namespace {

using enum TimeUnit;

struct Quantity {
  std::int64_t whole = 0;
  double fraction = 0;  // of the same sign
};

// Adds up quantities of any unit. A fraction spills into the finer fields.
class IntervalSum {
 public:
  explicit IntervalSum(const TimeInput& input) : input_(input) {}

  void add(Quantity quantity, TimeUnit unit) {
    switch (unit) {
      case Microsecond: return add_time(quantity, 1);
      case Millisecond: return add_time(quantity, 1000);
      case Second: return add_time(quantity, kMicrosPerSecond);
      case Minute: return add_time(quantity, kMicrosPerMinute);
      case Hour: return add_time(quantity, kMicrosPerHour);
      case Day: add_to(days_, quantity.whole, 1); return add_time({0, quantity.fraction}, kMicrosPerDay);
      case Week: add_to(days_, quantity.whole, 7); return add_days(quantity.fraction * 7);
      case Month: add_to(months_, quantity.whole, 1); return add_days(quantity.fraction * kDaysPerMonth);
      case Year: return add_years(quantity, 1);
      case Decade: return add_years(quantity, 10);
      case Century: return add_years(quantity, 100);
      case Millennium: return add_years(quantity, 1000);
      default: throw input_.bad_format();
    }
  }

  void set_clock(ClockTime clock, int sign) {
    micros_ = 0;
    add_to(micros_, clock.hour, sign * kMicrosPerHour);
    add_to(micros_, micros_from_clock({0, clock.minute, clock.second, clock.microsecond}), sign);
  }

  void negate() {
    add_to(micros_, std::exchange(micros_, 0), -1);
    for (std::int32_t* field : {&days_, &months_, &years_}) add_to(*field, std::exchange(*field, 0), -1);
  }

  IntervalValue value() const {
    const std::int64_t months = std::int64_t{years_} * kMonthsPerYear + months_;
    if (!std::in_range<std::int32_t>(months)) throw SqlError(SqlState::DatetimeOverflow, "interval out of range");
    return {micros_, days_, static_cast<std::int32_t>(months)};
  }

 private:
  template <class Field>
  void add_to(Field& field, std::int64_t count, std::int64_t scale) const {
    Field product = 0;
    if (__builtin_mul_overflow(count, scale, &product) || __builtin_add_overflow(field, product, &field)) {
      throw input_.field_overflow();
    }
  }

  void add_time(Quantity quantity, std::int64_t scale) {
    add_to(micros_, quantity.whole, scale);
    const double micros = quantity.fraction * static_cast<double>(scale);
    const double whole = std::trunc(micros);
    add_to(micros_, static_cast<std::int64_t>(std::abs(micros - whole) > 0.5 ? std::round(micros) : whole), 1);
  }

  void add_days(double days) { add({static_cast<std::int64_t>(days), days - std::trunc(days)}, Day); }

  void add_years(Quantity quantity, int scale) {
    add_to(years_, quantity.whole, scale);
    add_to(months_, std::llrint(quantity.fraction * scale * kMonthsPerYear), 1);
  }

  const TimeInput& input_;
  std::int64_t micros_ = 0;
  std::int32_t days_ = 0;
  std::int32_t months_ = 0;
  std::int32_t years_ = 0;
};

// 1 year 2 mons 3 days 04:05:06 ago, and SQL's 1-2 3 4:05:06. Read backwards, so that a unit comes before its number.
class UnitsParser {
 public:
  UnitsParser(const TimeInput& input, std::int32_t typmod) : input_(input), typmod_(typmod), sum_(input) {}

  IntervalValue parse(IntervalStyle style) {
    const std::vector<TimeToken> tokens = input_.tokens();
    const auto is_signed = [](const TimeToken& token) { return token.text[0] == '-' || token.text[0] == '+'; };
    all_negative_ = style == IntervalStyle::SqlStandard && !tokens.empty() && tokens[0].text[0] == '-' &&
                    std::none_of(tokens.begin() + 1, tokens.end(), is_signed);
    std::for_each(tokens.rbegin(), tokens.rend(), [this](const TimeToken& token) { read(token); });
    if (seen_ == 0) throw input_.bad_format();
    if (ago_) sum_.negate();
    return sum_.value();
  }

 private:
  static constexpr unsigned bit(TimeUnit unit) { return 1U << static_cast<unsigned>(unit); }

  void claim(unsigned units) {
    if ((seen_ & units) != 0) throw input_.bad_format();
    seen_ |= units;
  }

  TimeUnit unit_of_bare_number() const {
    switch (last_interval_field(typmod_)) {
      case kIntervalYear: return Year;
      case kIntervalMonth: return Month;
      case kIntervalDay: return Day;
      case kIntervalHour: return Hour;
      case kIntervalMinute: return Minute;
      default: return Second;
    }
  }

  void read(const TimeToken& token) {
    if (token.text == "ago") {
      ago_ = true;
      unit_.reset();
    } else if (token.kind == TimeToken::Kind::Word) {
      unit_ = find_time_unit(token.text);
      if (!unit_) throw input_.bad_format();
    } else if (token.kind == TimeToken::Kind::Clock) {
      read_clock(token.text, false);
    } else if (token.kind == TimeToken::Kind::Signed && token.text.find(':') != std::string::npos) {
      read_signed_clock(token.text);
    } else {
      read_number(token.text);
    }
  }

  void read_clock(std::string_view text, bool negative) {
    const bool short_is_minutes = interval_fields(typmod_) == (kIntervalMinute | kIntervalSecond);
    sum_.set_clock(input_.read_clock(text, short_is_minutes), negative || all_negative_ ? -1 : 1);
    claim(bit(Hour) | bit(Minute) | bit(Second) | bit(Millisecond) | bit(Microsecond));
    unit_ = Day;
  }

  // After a sign, a field that is too large counts as a fault of format.
  void read_signed_clock(std::string_view text) {
    try {
      read_clock(text.substr(1), text[0] == '-');
    } catch (const SqlError&) {
      throw input_.bad_format();
    }
  }

  void read_number(std::string_view text) {
    Scanner in(text);
    const int sign = text[0] == '-' ? -1 : 1;
    Quantity quantity = {input_.read_int64(in)};
    if (in.accept('-')) {
      const int months = input_.read_int32(in);
      if (months < 0 || months >= kMonthsPerYear) throw input_.field_overflow();
      if (in.done() && !std::in_range<std::int32_t>(quantity.whole)) throw input_.field_overflow();
      if (in.done()) quantity.whole = quantity.whole * kMonthsPerYear + std::int64_t{sign} * months;
      unit_ = Month;
    } else {
      quantity.fraction = sign * in.fraction();
    }
    if (!in.done() || !unit_) throw input_.bad_format();
    if (all_negative_ && sign > 0) quantity = {-quantity.whole, -quantity.fraction};
    sum_.add(quantity, *unit_);
    claim(bit(*unit_) | (unit_ == Second && quantity.fraction != 0 ? bit(Millisecond) | bit(Microsecond) : 0));
    if (unit_ == Hour) unit_ = Day;
  }

  const TimeInput& input_;
  const std::int32_t typmod_;
  IntervalSum sum_;
  std::optional<TimeUnit> unit_ = unit_of_bare_number();
  unsigned seen_ = 0;
  bool ago_ = false;
  bool all_negative_ = false;  // in SQL's style, a leading minus sign covers every field
};

// ISO 8601: P1Y2M3DT4H5M6S, P0001-02-03T04:05:06 and P00010203T040506.
class DurationParser {
 public:
  explicit DurationParser(const TimeInput& input) : input_(input), sum_(input) {}

  IntervalValue parse(std::string_view text) {
    if (text.size() < 2) throw input_.bad_format();
    Scanner in(text.substr(1));
    read_half(in, {{Year, Month, Day}, "YMD", '-', 8});
    while (in.accept('T')) read_half(in, {{Hour, Minute, Second}, "HMS", ':', 6});
    return sum_.value();
  }

 private:
  // The date or the time of a duration.
  struct Half {
    TimeUnit units[3];
    std::string_view designators;
    char separator;
    std::size_t packed_digits;
  };

  static bool at_half_end(const Scanner& in) { return in.done() || in.peek() == 'T'; }

  Quantity read_quantity(Scanner& in) const {
    const std::string_view text = in.rest();
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || !(is_ascii_digit(text[0]) || text[0] == '-' || text[0] == '.')) {
      throw input_.bad_format();
    }
    if (!(std::abs(value) <= 1e15)) throw input_.field_overflow();
    in.take(end - text.data());
    return {static_cast<std::int64_t>(value), value - std::trunc(value)};
  }

  void read_half(Scanner& in, const Half& half) {
    for (bool first = true; !at_half_end(in); first = false) {
      Scanner digits = in;
      digits.accept('-');
      const Quantity quantity = read_quantity(in);
      const std::size_t designator = half.designators.find(in.peek());
      if (designator != std::string_view::npos || (in.peek() == 'W' && half.units[0] == Year)) {
        sum_.add(quantity, in.take(1) == "W" ? Week : half.units[designator]);
      } else if (!first || !(at_half_end(in) || in.peek() == half.separator)) {
        throw input_.bad_format();
      } else if (at_half_end(in) && digits.take_while(is_ascii_digit).size() == half.packed_digits) {
        add_packed(quantity, half);
      } else {
        read_separated(in, quantity, half);
      }
    }
  }

  void add_packed(Quantity packed, const Half& half) {
    sum_.add({packed.whole / 10'000}, half.units[0]);
    sum_.add({packed.whole / 100 % 100}, half.units[1]);
    sum_.add({packed.whole % 100}, half.units[2]);
    sum_.add({0, packed.fraction}, half.units[2] == Day ? Day : Microsecond);
  }

  void read_separated(Scanner& in, Quantity first, const Half& half) {
    sum_.add(first, half.units[0]);
    for (int field = 1; field < 3 && in.accept(half.separator); ++field) sum_.add(read_quantity(in), half.units[field]);
    if (half.units[0] == Year ? !at_half_end(in) : !in.done()) throw input_.bad_format();
  }

  const TimeInput& input_;
  IntervalSum sum_;
};

}  // namespace

IntervalValue parse_interval(std::string_view text, std::int32_t typmod, const EvalContext& context) {
  const TimeInput input(text, "interval");
  if (text.starts_with('P')) return DurationParser(input).parse(text);
  return UnitsParser(input, typmod).parse(context.interval_style);
}

}  // namespace sluice
