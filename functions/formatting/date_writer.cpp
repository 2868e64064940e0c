#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "core/error.h"
#include "core/numeric/numeric.h"
#include "core/time/calendar.h"
#include "core/time/words.h"
#include "functions/formatting/date_picture.h"
#include "functions/formatting/picture.h"

namespace sluice {
namespace {

using enum DateField;
using std::int64_t;

// A timestamp, or an interval with its years, months and days in the place of a date.
struct Moment {
  CivilDate civil;
  int64_t date;
  ClockTime clock;
  ZoneOffset zone;
  bool is_interval;
};

class DateWriter {
 public:
  DateWriter(std::string& out, const Moment& moment) : out_(out), at_(moment) {}

  void write(const DatePicture& picture) {
    for (const DatePiece& piece : picture) {
      if (piece.field == Literal) {
        out_ += piece.text;
        continue;
      }
      if (at_.is_interval && needs_calendar(piece.field)) {
        throw SqlError(SqlState::InvalidDatetimeFormat, "invalid format specification for an interval value")
            .with_hint("Intervals are not tied to specific calendar dates.");
      }
      piece.field > ZoneMinutes ? write_number(piece) : write_word(piece);
    }
  }

 private:
  static bool needs_calendar(DateField field) {
    return (field >= Era && field <= ZoneMinutes && field != RomanMonth) || field == DayOfWeek || field == IsoDayOfWeek;
  }

  // `width` counts the sign too.
  void digits(int64_t value, int width) {
    char buffer[24];
    const int64_t length = std::to_chars(buffer, std::end(buffer), std::abs(value)).ptr - buffer;
    if (value < 0) out_ += '-';
    out_.append(std::max<int64_t>(width - length - (value < 0 ? 1 : 0), 0), '0').append(buffer, length);
  }

  void word(std::string_view text, const DatePiece& piece, std::size_t padded_width = 0) {
    for (const char c : text) {
      if (piece.letters == LetterCase::Title) {
        out_ += c;
      } else {
        out_ += piece.letters == LetterCase::Upper ? absl::ascii_toupper(c) : absl::ascii_tolower(c);
      }
    }
    if (!piece.fill_mode && text.size() < padded_width) out_.append(padded_width - text.size(), ' ');
  }

  void name(std::string_view full, const DatePiece& piece) {
    word(full.substr(0, piece.width), piece, piece.translated ? 0 : piece.width);
  }

  void initials(std::string_view dotted, const DatePiece& piece) {
    piece.width == 4 ? word(dotted, piece) : word(std::string{dotted[0], dotted[2]}, piece);
  }

  void roman_month(const DatePiece& piece) {
    const auto [year, month, day] = at_.civil;
    if (year == 0 && month == 0) return;
    const int of_whole_years = year < 0 ? 1 : kMonthsPerYear;
    const int counted_back = month < 0 ? kMonthsPerYear + 1 + month : month;
    word(roman_numeral(month == 0 ? of_whole_years : counted_back), piece, piece.width);
  }

  void zone_offset(const DatePiece& piece) {
    const int seconds = std::abs(at_.zone.seconds);
    out_ += at_.zone.seconds < 0 ? '-' : '+';
    digits(seconds / 3600, piece.field == UtcOffset && piece.fill_mode ? 0 : 2);
    if (piece.field == ZoneHours || seconds % 3600 == 0) return;
    out_ += ':';
    digits(seconds / 60 % 60, 2);
  }

  void write_word(const DatePiece& piece) {
    switch (piece.field) {
      case Meridiem: return initials(at_.clock.hour % 24 >= 12 ? "P.M." : "A.M.", piece);
      case Era: return initials(at_.civil.year <= 0 ? "B.C." : "A.D.", piece);
      case MonthName: return name(kMonthNames[at_.civil.month - 1], piece);
      case DayName: return name(kDayNames[day_of_week(at_.date)], piece);
      case RomanMonth: return roman_month(piece);
      case ZoneName: return word(at_.zone.abbreviation, piece);
      case UtcOffset:
      case ZoneHours: return zone_offset(piece);
      case ZoneMinutes: return digits(std::abs(at_.zone.seconds) / 60 % 60, 2);
      default: return;
    }
  }

  int shown_year(int year) const { return at_.is_interval ? year : year_of_era(year); }

  int64_t century() const {
    const int year = at_.civil.year;
    if (at_.is_interval) return year / 100;
    return year > 0 ? (year - 1) / 100 + 1 : year / 100 - 1;
  }

  int64_t ordinal_day() const {
    if (!at_.is_interval) return day_of_year(at_.date);
    return (int64_t{at_.civil.year} * kMonthsPerYear + at_.civil.month) * kDaysPerMonth + at_.civil.day;
  }

  void write_number(const DatePiece& piece) {
    if (piece.field == Quarter && at_.civil.month == 0) return;
    const std::size_t start = out_.size();
    write_digits(piece);
    if (piece.ordinal) out_ += ordinal_suffix(std::string_view(out_).substr(start), piece.ordinal == LetterCase::Upper);
  }

  void write_digits(const DatePiece& piece) {
    const auto [year, month, day] = at_.civil;
    const auto [hour, minute, second, microsecond] = at_.clock;
    const auto padded = [&](int64_t value, bool room_for_sign = false) {
      digits(value, piece.fill_mode ? 0 : piece.width + (room_for_sign ? 1 : 0));
    };
    const auto last_digits = [&](int value) { return piece.width < 4 ? value % kPowersOfTen[piece.width] : value; };
    switch (piece.field) {
      case Hour12: return padded(hour % 12 == 0 ? 12 : hour % 12, hour < 0);
      case Hour24: return padded(hour, hour < 0);
      case Minute: return padded(minute, minute < 0);
      case Second: return padded(second, second < 0);
      case Fraction:
      case RoundedFraction: return digits(microsecond / kPowersOfTen[6 - piece.width], piece.width);
      case SecondOfDay: return digits((hour * 60 + minute) * 60 + second, 0);
      case Century: return padded(century(), century() < 0);
      case Quarter: return padded((month - 1) / 3 + 1);
      case JulianDay: return padded(at_.date - kFirstDate);
      case Year: return padded(last_digits(shown_year(year)), shown_year(year) < 0 && piece.width > 1);
      case IsoYear:
        return padded(last_digits(shown_year(iso_week_of(at_.date).year)), shown_year(year) < 0 && piece.width > 1);
      case YearWithComma: out_ += fmt::format("{},{:03}", shown_year(year) / 1000, shown_year(year) % 1000); return;
      case Month: return padded(month, month < 0);
      case WeekOfYear: return padded((ordinal_day() - 1) / 7 + 1);
      case WeekOfMonth: return padded((int64_t{day} - 1) / 7 + 1);
      case DayOfYear: return padded(ordinal_day());
      case Day: return padded(day);
      case DayOfWeek: return padded(day_of_week(at_.date) + 1);
      case IsoWeek: return padded(iso_week_of(at_.date).week);
      case IsoDayOfYear: return padded(at_.date - monday_of({iso_week_of(at_.date).year, 1}) + 1);
      default: return padded(iso_day_of_week(at_.date));
    }
  }

  std::string& out_;
  const Moment at_;
};

}  // namespace

void format_timestamp(std::string& out, const DatePicture& picture, int64_t local, ZoneOffset zone) {
  const int64_t date = date_of(local);
  DateWriter(out, {civil_from_days(date), date, clock_from_micros(time_of(local)), zone, false}).write(picture);
}

void format_interval(std::string& out, const DatePicture& picture, IntervalValue interval) {
  const CivilDate fields = {interval.months / kMonthsPerYear, interval.months % kMonthsPerYear, interval.days};
  const int64_t months_from_january = int64_t{interval.months} - 1;
  const int64_t date =
      days_from_civil({static_cast<int>(floor_div(months_from_january, kMonthsPerYear)),
                       static_cast<int>(floor_mod(months_from_january, kMonthsPerYear)) + 1, fields.day});
  DateWriter(out, {fields, date, clock_from_micros(interval.microseconds), {}, true}).write(picture);
}

}  // namespace sluice
