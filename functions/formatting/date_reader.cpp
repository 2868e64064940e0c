#include <absl/strings/ascii.h>

#include <array>
#include <span>
#include <utility>

#include "core/error.h"
#include "core/numeric/numeric.h"
#include "core/text/ascii.h"
#include "core/text/utf8.h"
#include "core/time/calendar.h"
#include "core/time/scanner.h"
#include "core/time/words.h"
#include "functions/formatting/date_picture.h"
#include "functions/formatting/picture.h"
#include "functions/formatting/scanned_fields.h"

namespace sluice {
namespace {

using enum DateField;
using std::int64_t;
using Calendar = ScannedFields::Calendar;

// Each comes before the numerals that it starts with.
constexpr std::array<std::string_view, 12> kRomanMonths = {"XII", "XI", "X",  "IX",  "VIII", "VII",
                                                           "VI",  "V",  "IV", "III", "II",   "I"};

// A year of fewer than four digits is the one nearest to 2020.
int64_t complete_year(int64_t year) {
  if (year >= 1000) return year;
  if (year >= 520) return year + 1000;
  return year + (year >= 70 && year < 100 ? 1900 : 2000);
}

class FieldReader {
 public:
  FieldReader(std::string_view text, const DatePicture& picture, Scanning rules)
      : text_(text), in_(text), picture_(picture), standard_(rules == Scanning::Standard), fixed_(standard_) {}

  ScannedFields read() {
    for (; position_ < picture_.size() && !in_.done(); ++position_) {
      const bool is_pattern = piece().field != Literal;
      if (piece().field != FixedFormat && (is_pattern || position_ == 0)) skip_spaces();
      if (!is_pattern) {
        standard_ ? match_literal() : skip_literal();
        continue;
      }
      note_calendar();
      piece().field >= ZoneMinutes ? read_number() : read_word();
      surplus_ = 0;
      skip_spaces();
    }
    if (standard_) require_end();
    return fields_;
  }

 private:
  const DatePiece& piece() const { return picture_[position_]; }

  void skip_spaces() {
    if (!fixed_) surplus_ += std::ssize(in_.take_while(absl::ascii_isspace));
  }
  void skip_character() {
    std::string_view rest = in_.rest();
    in_.take(take_character(rest).size());
  }

  void match_literal() {
    if (in_.take(piece().text.size()) == piece().text) return;
    throw SqlError(SqlState::InvalidDatetimeFormat, "unmatched format {} {}",
                   piece().is_separator ? "separator" : "character", quoted(piece().text));
  }

  void require_end() {
    if (position_ < picture_.size()) {
      throw SqlError(SqlState::InvalidDatetimeFormat, "input string is too short for datetime format");
    }
    in_.take_while(absl::ascii_isspace);
    if (in_.done()) return;
    throw SqlError(SqlState::InvalidDatetimeFormat, "trailing characters remain in input string after datetime format");
  }

  // Literals need not match. Outside FX, each stands for at most one character, which may have been skipped already.
  void skip_literal() {
    if (!fixed_ && piece().is_separator) {
      if (absl::ascii_isspace(in_.peek()) || is_picture_separator(in_.peek())) {
        in_.take(1);
      } else {
        --surplus_;
      }
      return;
    }
    for (std::string_view literal = piece().text; !take_character(literal).empty();) {
      if (!fixed_ && surplus_ > 0) {
        --surplus_;
      } else {
        skip_character();
      }
    }
  }

  void note_calendar() {
    const DateField field = piece().field;
    if (field < Year && field != MonthName && field != RomanMonth) return;
    const Calendar calendar = field >= IsoYear ? Calendar::IsoWeeks : Calendar::Gregorian;
    if (fields_.calendar != Calendar::Unknown && fields_.calendar != calendar) {
      throw SqlError(SqlState::InvalidDatetimeFormat, "invalid combination of date conventions")
          .with_hint("Do not mix Gregorian and ISO week date conventions in a formatting template.");
    }
    fields_.calendar = calendar;
  }

  void set(int64_t& field, int64_t value) const {
    if (field != 0 && field != value) {
      throw SqlError(SqlState::InvalidDatetimeFormat, "conflicting values for {} field in formatting string",
                     quoted(piece().text));
    }
    field = value;
  }

  SqlError invalid_value(std::string_view value) const {
    return {SqlState::InvalidDatetimeFormat, "invalid value {} for {}", quoted(value), quoted(piece().text)};
  }

  // The position of the name that comes next, judged by its first `letters`.
  int64_t choose(std::span<const std::string_view> names, std::size_t letters) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      const std::string_view name = names[index].substr(0, letters);
      if (!starts_with_ignoring_case(in_.rest(), name)) continue;
      in_.take(name.size());
      return static_cast<int64_t>(index);
    }
    throw invalid_value(in_.take_while([](char c) { return !absl::ascii_isspace(c); }));
  }

  int64_t choose_initials(std::array<std::string_view, 2> dotted, std::array<std::string_view, 2> plain) {
    return choose(piece().width == 4 ? dotted : plain, 4);
  }

  void read_word() {
    switch (piece().field) {
      case FixedFormat: fixed_ = true; return;
      case Meridiem:
        fields_.twelve_hour_clock = true;
        return set(fields_.is_pm, choose_initials({"a.m.", "p.m."}, {"am", "pm"}));
      case Era: return set(fields_.is_bc, choose_initials({"a.d.", "b.c."}, {"ad", "bc"}));
      case MonthName: return set(fields_.month, choose(kMonthNames, piece().width) + 1);
      case RomanMonth: return set(fields_.month, kMonthsPerYear - choose(kRomanMonths, piece().width));
      case DayName:
        set(fields_.weekday, choose(kDayNames, piece().width));
        ++fields_.weekday;
        return;
      case ZoneHours: return read_zone_hours();
      default:
        throw SqlError(SqlState::FeatureNotSupported, "formatting field {} is only supported in to_char",
                       quoted(piece().text));
    }
  }

  // A minus sign may have been taken for a separator.
  void read_zone_hours() {
    const bool has_sign = in_.peek() == '+' || in_.peek() == '-' || in_.peek() == ' ';
    if (has_sign) in_.take(1);
    const bool west = (has_sign || surplus_ > 0) && text_[text_.size() - in_.rest().size() - 1] == '-';
    fields_.zone_sign = west ? -1 : 1;
    read_into(fields_.zone_hours);
  }

  // A number ends where its digits do, unless another could follow at once.
  bool has_fixed_width() const {
    if (piece().fill_mode || piece().ordinal || position_ + 1 == picture_.size()) return false;
    const DatePiece& next = picture_[position_ + 1];
    return next.field == Literal ? is_ascii_digit(next.text[0]) : next.field >= ZoneMinutes;
  }

  // Returns the number of characters that it read.
  std::size_t read_into(int64_t& field) {
    const std::size_t spaces = in_.take_while(absl::ascii_isspace).size();
    const std::size_t width = piece().width;
    const bool exact = has_fixed_width();
    if (exact && in_.rest().size() < width) {
      throw SqlError(SqlState::InvalidDatetimeFormat, "source string too short for {} formatting field",
                     quoted(piece().text));
    }
    const std::string_view available = exact ? in_.rest().substr(0, width) : in_.rest();
    Scanner number(available);
    const std::optional<int64_t> value = number.integer();
    const std::size_t used = available.size() - number.rest().size();
    const bool is_blank_field = exact && used == 0 && spaces > 0;
    if (used < (exact ? width : 1) && !is_blank_field) throw invalid_value(first_characters(in_.rest(), width));
    if (!value || !std::in_range<int>(*value)) {
      throw SqlError(SqlState::DatetimeOverflow, "value for {} in source string is out of range", quoted(piece().text));
    }
    in_.take(used);
    set(field, *value);
    return spaces + used;
  }

  void read_fraction(int64_t& field, std::size_t full_digits) {
    const std::size_t digits = read_into(field);
    if (digits < full_digits) field *= kPowersOfTen[full_digits - digits];
  }

  void read_year() {
    fields_.year_digits = piece().width;
    if (read_into(fields_.year) < 4 && piece().width < 4) fields_.year = complete_year(fields_.year);
  }

  void read_year_with_comma() {
    in_.take_while(absl::ascii_isspace);
    const bool starts_well = is_ascii_digit(in_.peek(in_.peek() == '-' || in_.peek() == '+' ? 1 : 0));
    const std::optional<int64_t> thousands = in_.integer();
    if (!starts_well || !thousands || !std::in_range<int>(*thousands) || !in_.accept(',') ||
        !is_ascii_digit(in_.peek())) {
      throw SqlError(SqlState::InvalidDatetimeFormat, "invalid input string for \"Y,YYY\"");
    }
    int digits = 0;
    Scanner years(in_.take_while([&](char c) { return is_ascii_digit(c) && digits++ < 3; }));
    set(fields_.year, *thousands * 1000 + years.integer().value_or(0));
    fields_.year_digits = 4;
  }

  int64_t& plain_field() {
    switch (piece().field) {
      case ZoneMinutes: return fields_.zone_minutes;
      case Hour12:
      case Hour24: return fields_.hour;
      case Minute: return fields_.minute;
      case Second: return fields_.second;
      case SecondOfDay: return fields_.second_of_day;
      case Century: return fields_.century;
      case JulianDay: return fields_.julian_day;
      case Month: return fields_.month;
      case WeekOfYear:
      case IsoWeek: return fields_.week;
      case WeekOfMonth: return fields_.week_of_month;
      case DayOfYear:
      case IsoDayOfYear: return fields_.day_of_year;
      case Day: return fields_.day;
      case DayOfWeek:
      case IsoDayOfWeek: return fields_.weekday;
      default: return ignored_ = 0;
    }
  }

  void read_number() {
    const DateField field = piece().field;
    if (field == Year || field == IsoYear) {
      read_year();
    } else if (field == YearWithComma) {
      read_year_with_comma();
    } else if (field == Fraction && piece().width == 3) {
      read_fraction(fields_.milliseconds, 3);
    } else if (field == Fraction || field == RoundedFraction) {
      read_fraction(fields_.microseconds, 6);
    } else {
      read_into(plain_field());
    }
    if (field == RoundedFraction) fields_.precision = piece().width;
    if (field == Hour12) fields_.twelve_hour_clock = true;
    if (field == IsoDayOfWeek) fields_.weekday = fields_.weekday >= 7 ? 1 : fields_.weekday + 1;
    if (field == ZoneMinutes && fields_.zone_sign == 0) fields_.zone_sign = 1;
    for (int letter = 0; piece().ordinal && field != ZoneMinutes && letter < 2; ++letter) skip_character();
  }

  const std::string_view text_;
  Scanner in_;
  const DatePicture& picture_;
  std::size_t position_ = 0;
  ScannedFields fields_;
  int64_t ignored_ = 0;
  int64_t surplus_ = 0;  // characters skipped since the last field, less those that the picture called for
  const bool standard_;
  bool fixed_;
};

}  // namespace

ScannedTimestamp scan_timestamp(std::string_view text, const DatePicture& picture, Scanning rules) {
  return assemble_timestamp(FieldReader(text, picture, rules).read(), text);
}

}  // namespace sluice
