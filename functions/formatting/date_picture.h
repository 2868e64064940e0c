#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/collation.h"
#include "core/time/time_zone.h"
#include "core/value.h"

namespace sluice {

// clang-format off
enum class DateField : std::uint8_t {
  Literal, FixedFormat,
  Meridiem, Era, MonthName, DayName, RomanMonth, ZoneName, UtcOffset, ZoneHours,
  // The rest are numbers.
  ZoneMinutes, Hour12, Hour24, Minute, Second, Fraction, RoundedFraction, SecondOfDay, Century, Quarter, JulianDay,
  Year, YearWithComma, Month, WeekOfYear, WeekOfMonth, DayOfYear, Day, DayOfWeek,
  IsoYear, IsoWeek, IsoDayOfYear, IsoDayOfWeek,
};
// clang-format on

// One piece of a picture such as 'FMDDth "of" Month YYYY'.
struct DatePiece {
  DateField field = DateField::Literal;
  std::string text;  // a literal's, or the pattern as it was written
  int width = 0;     // digits, or letters of a name; 4 for A.M. and A.D.
  LetterCase letters = LetterCase::Upper;
  bool fill_mode = false;             // FM
  bool translated = false;            // TM
  std::optional<LetterCase> ordinal;  // TH or th
  bool is_quoted = false;
  bool is_separator = false;  // unquoted white space or punctuation
};

using DatePicture = std::vector<DatePiece>;

DatePicture parse_date_picture(std::string_view picture);

// These append to `out`. The timestamp is finite and local; one without a zone has the offset 0 and no abbreviation.
void format_timestamp(std::string& out, const DatePicture& picture, std::int64_t local, ZoneOffset zone);
void format_interval(std::string& out, const DatePicture& picture, IntervalValue interval);

struct ScannedTimestamp {
  std::int64_t date;  // not checked against any type's range
  std::int64_t time;
  std::optional<int> offset;  // seconds east of UTC
  int precision;              // as a typmod
};

// By the SQL standard's rules, every literal must match, and the text must end where the picture does.
enum class Scanning : bool { Forgiving, Standard };

ScannedTimestamp scan_timestamp(std::string_view text, const DatePicture& picture,
                                Scanning rules = Scanning::Forgiving);

// Printable ASCII other than letters, digits and the space.
bool is_picture_separator(char c);

}  // namespace sluice
