#include "core/time/date_time_parser.h"

#include <absl/strings/ascii.h>

#include <utility>
#include <vector>

#include "core/time/words.h"

namespace sluice {
namespace {

using Kind = TimeToken::Kind;

// What a token supplies. Text that supplies anything twice is malformed.
enum Part : unsigned {
  kYear = 1U << 0U,
  kMonth = 1U << 1U,
  kDay = 1U << 2U,
  kHour = 1U << 3U,
  kMinute = 1U << 4U,
  kSecond = 1U << 5U,
  kFraction = 1U << 6U,
  kZone = 1U << 7U,
  kDayOfYear = 1U << 8U,
  kWeekday = 1U << 9U,
  kMeridiem = 1U << 10U,
  kEra = 1U << 11U,
  kDaylight = 1U << 12U,
  kDaylightWord = 1U << 13U,
  kSpecial = 1U << 14U,
  kChangingZone = 1U << 15U,
  kDate = kYear | kMonth | kDay,
  kTime = kHour | kMinute | kSecond | kFraction,
};

// Gives each token its meaning, from its shape and from the parts that earlier tokens supplied.
class DateTimeParser {
 public:
  DateTimeParser(const TimeInput& input, const EvalContext& context, bool time_only)
      : input_(input), context_(context), time_only_(time_only), tokens_(input.tokens()) {}

  DateTimeParts parse() {
    for (; position_ < tokens_.size(); ++position_) read(tokens_[position_]);
    settle_date();
    settle_clock();
    if (special_date_) return {special_date_, 0, ZoneReference(0)};
    require(time_only_ ? has(kTime) : has(kDate));
    if (has(kDaylightWord)) {
      require(zone_ && zone_->zone() == nullptr);
      zone_ = ZoneReference(zone_->offset_at(0) + daylight_shift_);
    }
    // A time alone does not say which of a named zone's offsets is meant.
    if (!has(kDate)) require(!zone_needs_date_);
    // Part of a date is ignored only beside a zone whose offset does not depend on it.
    if (!has(kDate) && (parts_ & kDate) != 0) require(zone_ && !has(kChangingZone));
    return {has(kDate) ? std::optional(days_from_civil(date_)) : std::nullopt, micros_from_clock(clock_), zone_};
  }

 private:
  bool has(unsigned parts) const { return (parts_ & parts) == parts; }
  void require(bool condition) const {
    if (!condition) throw input_.bad_format();
  }
  void supply(unsigned parts) {
    require((parts_ & parts) == 0);
    parts_ |= parts;
  }
  void supply(unsigned part, int& field, int value) {
    supply(part);
    field = value;
  }
  void supply_zone(ZoneReference zone) {
    supply(kZone);
    zone_ = zone;
  }
  void supply_named_zone(const TimeZone& zone) {
    supply_zone(ZoneReference(zone));
    zone_needs_date_ = !zone.is_fixed();
  }
  void supply_date(std::int64_t date) {
    supply(kDate);
    date_ = civil_from_days(date);
  }

  void read(const TimeToken& token) {
    switch (token.kind) {
      case Kind::Number: return label_ ? read_labelled(token.text) : read_number(token.text);
      case Kind::Clock: return read_clock(token.text);
      case Kind::Compound: return read_compound(token.text);
      case Kind::Signed: return supply_zone(ZoneReference(input_.read_zone_offset(token.text)));
      case Kind::Word: return read_word(token.text);
    }
  }

  // Takes back a T, which only announces the time.
  void drop_time_label() {
    if (!time_only_) require(!label_ || label_->kind == DateWord::Kind::TimeFollows);
    label_.reset();
  }

  void read_clock(std::string_view text) {
    drop_time_label();
    clock_ = input_.read_clock(text);
    if (!time_only_) check_clock();
    supply(kTime);
  }

  void check_clock() const {
    if (clock_.hour > 24 || clock_.minute > 59 || clock_.second > 60 || micros_from_clock(clock_) > kMicrosPerDay) {
      throw input_.field_overflow();
    }
  }

  bool leads_to_compound() const {
    return position_ == 0 && tokens_.size() > 1 && tokens_.back().kind == Kind::Compound;
  }

  bool compound_is_date() const {
    if (!time_only_) return !label_ && !has(kMonth | kDay);
    return leads_to_compound() || (position_ == 0 && tokens_.size() > 1 && tokens_[1].kind == Kind::Clock);
  }

  void read_compound(std::string_view text) {
    if (compound_is_date()) return read_date(text);
    if (!is_ascii_digit(text[0]) && (time_only_ || !label_)) {
      const TimeZone* zone = TimeZone::find_named(text);
      if (zone == nullptr) throw SqlError(SqlState::InvalidParameterValue, "time zone {} not recognized", quoted(text));
      return supply_named_zone(*zone);
    }
    // A number with an offset: 040506-08, or J2451187-08.
    const std::size_t sign = text.find('-');
    const bool julian = !time_only_ && label_ && label_->value == static_cast<int>(TimeUnit::Julian);
    require(sign != std::string_view::npos && !has(kTime));
    if (!julian) drop_time_label();
    supply_zone(ZoneReference(input_.read_zone_offset(text.substr(sign))));
    if (!julian) return read_run_together(text.substr(0, sign), time_only_);
    read_labelled(text.substr(0, sign));
    supply(kTime);
  }

  // The month's name is read first, since it settles what the numbers mean.
  void read_date(std::string_view text) {
    std::vector<std::string_view> numbers;
    bool named_month = false;
    for (Scanner in(text); !in.done(); in.take(1)) {
      in.take_while([](char c) { return !absl::ascii_isalnum(c); });
      require(!in.done());
      if (is_ascii_digit(in.peek())) {
        numbers.push_back(in.take_while(is_ascii_digit));
        continue;
      }
      const std::optional<DateWord> word = find_date_word(in.take_while(absl::ascii_isalpha));
      require(word && word->kind == DateWord::Kind::Month);
      supply(kMonth, date_.month, word->value);
      named_month = true;
    }
    for (const std::string_view number : numbers) read_date_field(number, named_month);
    require((parts_ & ~(kDayOfYear | kZone)) == kDate);
  }

  void read_number(std::string_view text) {
    const std::size_t point = text.find('.');
    const bool has_point = point != std::string_view::npos;
    if (has_point && (time_only_ ? leads_to_compound() : (parts_ & kDate) == 0)) return read_date(text);
    if (time_only_) {
      require(!has_point || point > 2);
      return read_run_together(text, true);
    }
    const bool room_for_run = (parts_ & kDate) == 0 || (parts_ & kTime) == 0;
    if ((has_point && point > 2) || (text.size() >= 6 && room_for_run)) return read_run_together(text, false);
    read_date_field(text, named_month_);
  }

  void read_date_field(std::string_view text, bool named_month) {
    Scanner in(text);
    require(is_ascii_digit(in.peek()));
    const int value = input_.read_int32(in);
    if (!in.done()) clock_.microsecond = input_.read_microseconds(in);
    const bool is_long = text.size() >= 3;
    const bool year_leads = is_long || context_.date_order == DateOrder::Ymd;
    switch (parts_ & kDate) {
      case 0:
        if (year_leads) return supply_year(value, text.size());
        if (context_.date_order == DateOrder::Dmy) return supply(kDay, date_.day, value);
        return supply(kMonth, date_.month, value);
      case kYear:
        if (text.size() == 3 && value >= 1 && value <= 366) return supply(kDayOfYear | kMonth | kDay, date_.day, value);
        return supply(kMonth, date_.month, value);
      case kMonth: return named_month && year_leads ? supply_year(value, text.size()) : supply(kDay, date_.day, value);
      case kYear | kMonth:
        if (!named_month || !is_long || !short_year_) return supply(kDay, date_.day, value);
        // What was taken for a short year was the day.
        short_year_ = false;
        return supply(kDay, date_.day, std::exchange(date_.year, value));
      case kDay: return supply(kMonth, date_.month, value);
      case kMonth | kDay: return supply_year(value, text.size());
      case kDate: return read_run_together(text, true);
      default: throw input_.bad_format();
    }
  }

  void supply_year(int year, std::size_t digits) {
    supply(kYear, date_.year, year);
    short_year_ = digits <= 2;
  }

  // yyyymmdd, yymmdd, hhmmss or hhmm.
  void read_run_together(std::string_view text, bool must_be_time) {
    const auto number = [this](std::string_view digits) {
      Scanner in(digits);
      return input_.read_int32(in);
    };
    if (const std::size_t point = text.find('.'); point != std::string_view::npos) {
      Scanner fraction(text.substr(point));
      clock_.microsecond = input_.read_microseconds(fraction);
      text = text.substr(0, point);
    } else if (!must_be_time && !has(kDate) && text.size() >= 6) {
      const std::size_t year_digits = text.size() - 4;
      supply_year(number(text.substr(0, year_digits)), year_digits);
      supply(kMonth, date_.month, number(text.substr(year_digits, 2)));
      return supply(kDay, date_.day, number(text.substr(year_digits + 2)));
    }
    require(text.size() == 6 || text.size() == 4);
    supply(kTime);
    clock_ = {number(text.substr(0, 2)), number(text.substr(2, 2)), number(text.substr(4)), clock_.microsecond};
  }

  // The number after a letter that names it: y2001m02d04, J2451187.5, T040506.
  void read_labelled(std::string_view text) {
    const DateWord label = *std::exchange(label_, std::nullopt);
    special_date_.reset();
    Scanner in(text);
    const int value = input_.read_int32(in);
    if (label.kind == DateWord::Kind::TimeFollows) return read_run_together(text, true);
    const auto unit = static_cast<TimeUnit>(label.value);
    require(in.done() || unit == TimeUnit::Second || unit == TimeUnit::Julian);
    switch (unit) {
      case TimeUnit::Year: return supply(kYear, date_.year, value);
      case TimeUnit::Month:
        return has(kMonth | kHour) ? supply(kMinute, clock_.minute, value) : supply(kMonth, date_.month, value);
      case TimeUnit::Day: return supply(kDay, date_.day, value);
      case TimeUnit::Hour: clock_.hour = value; return supply(kHour);
      case TimeUnit::Minute: return supply(kMinute, clock_.minute, value);
      case TimeUnit::Second:
        if (!in.done()) supply(kFraction, clock_.microsecond, input_.read_microseconds(in));
        return supply(kSecond, clock_.second, value);
      case TimeUnit::Julian:
        supply_date(kFirstDate + value);
        year_is_exact_ = true;
        if (in.done()) return;
        clock_ = clock_from_micros(static_cast<std::int64_t>(in.fraction() * kMicrosPerDay));
        return supply(kTime);
      default: throw input_.bad_format();
    }
  }

  void read_word(std::string_view text) {
    if (const std::optional<ZoneReference> abbreviation = ZoneReference::find_abbreviation(text)) {
      if (abbreviation->zone() != nullptr) {
        supply(kChangingZone);
      } else if (abbreviation->is_dst_at(0)) {
        supply(kDaylight);
      }
      daylight_shift_ = 0;
      return supply_zone(*abbreviation);
    }
    if (const std::optional<DateWord> word = find_date_word(text)) return read_keyword(*word);
    const TimeZone* zone = TimeZone::find_named(text);
    require(zone != nullptr);
    supply_named_zone(*zone);
  }

  void read_keyword(DateWord word) {
    using enum DateWord::Kind;
    switch (word.kind) {
      case Noise: return;
      case Meridiem: return supply(kMeridiem, meridiem_hours_, word.value);
      case Era: return supply(kEra, era_, word.value);
      case Daylight: return supply(kDaylight | kDaylightWord, daylight_shift_, 3600);
      case TimeFollows:
        require((time_only_ || has(kDate)) && position_ + 1 < tokens_.size());
        require(tokens_[position_ + 1].kind != Kind::Word && tokens_[position_ + 1].kind != Kind::Signed);
        [[fallthrough]];
      case Label: label_ = word; return;
      case Now: return read_now();
      case Midnight:
        special_date_.reset();
        supply(kTime);
        return supply_zone(ZoneReference(0));
      default: require(!time_only_); return read_date_keyword(word);
    }
  }

  void read_date_keyword(DateWord word) {
    using enum DateWord::Kind;
    switch (word.kind) {
      case Month:
        // In "8 January" the 8 was taken for the month.
        if (has(kMonth) && !named_month_ && !has(kDay) && date_.month >= 1 && date_.month <= 31) {
          supply(kDay, date_.day, std::exchange(date_.month, word.value));
        } else {
          supply(kMonth, date_.month, word.value);
        }
        named_month_ = true;
        return;
      case Weekday: return supply(kWeekday);
      case RelativeDay: special_date_.reset(); return supply_date(date_of(local_now()) + word.value);
      case Epoch: special_date_ = kUnixEpochDate; return supply(kSpecial);
      default: special_date_ = word.value > 0 ? kTimeInfinity : kTimeMinusInfinity; return supply(kSpecial);
    }
  }

  std::int64_t local_now() const { return TimeZone::of(context_).to_local(context_.transaction_start); }

  void read_now() {
    supply(kTime);
    clock_ = clock_from_micros(time_of(local_now()));
    if (time_only_) return;
    special_date_.reset();
    supply_date(date_of(local_now()));
    supply_zone(ZoneReference(TimeZone::of(context_).offset_at(context_.transaction_start)));
  }

  void settle_date() {
    if (has(kYear) && !year_is_exact_) {
      if (short_year_ && era_ > 0) date_.year += date_.year < 70 ? 2000 : 1900;
      if (date_.year <= 0) throw input_.field_overflow();
      if (era_ < 0) date_.year = 1 - date_.year;
    }
    if (has(kDayOfYear)) date_ = civil_from_days(days_from_civil({date_.year, 1, date_.day}));
    if (date_.month < 1 || date_.month > 12 || date_.day < 1 || date_.day > 31) {
      throw input_.field_overflow().with_hint("Perhaps you need a different \"datestyle\" setting.");
    }
    if (has(kDate) && !is_valid_civil(date_)) throw input_.field_overflow();
  }

  void settle_clock() {
    if (has(kMeridiem)) {
      if (clock_.hour > 12) throw input_.field_overflow();
      clock_.hour = clock_.hour % 12 + meridiem_hours_;
    }
    if (time_only_) check_clock();
  }

  const TimeInput& input_;
  const EvalContext& context_;
  const bool time_only_;
  const std::vector<TimeToken> tokens_;
  std::size_t position_ = 0;

  unsigned parts_ = 0;
  CivilDate date_ = {1, 1, 1};
  ClockTime clock_ = {};
  std::optional<ZoneReference> zone_;
  std::optional<DateWord> label_;  // of the next token
  std::optional<std::int64_t> special_date_;
  int meridiem_hours_ = 0;
  int era_ = 1;
  int daylight_shift_ = 0;
  bool named_month_ = false;
  bool short_year_ = false;
  bool year_is_exact_ = false;
  bool zone_needs_date_ = false;
};

}  // namespace

DateTimeParts parse_date_and_time(const TimeInput& input, const EvalContext& context) {
  return DateTimeParser(input, context, false).parse();
}

DateTimeParts parse_time_of_day(const TimeInput& input, const EvalContext& context) {
  return DateTimeParser(input, context, true).parse();
}

}  // namespace sluice
