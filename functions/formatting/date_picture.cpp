#include "functions/formatting/date_picture.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "functions/formatting/picture.h"

namespace sluice {
namespace {

using enum DateField;

struct Pattern {
  std::string_view name;
  DateField field;
  int width;
};

// A pattern comes before those that it starts with.
// clang-format off
constexpr Pattern kPatterns[] = {
    {"A.D.", Era, 4}, {"B.C.", Era, 4}, {"AD", Era, 2}, {"BC", Era, 2},
    {"A.M.", Meridiem, 4}, {"P.M.", Meridiem, 4}, {"AM", Meridiem, 2}, {"PM", Meridiem, 2},
    {"CC", Century, 2}, {"Q", Quarter, 1}, {"J", JulianDay, 1}, {"FX", FixedFormat, 0},
    {"DAY", DayName, 9}, {"DY", DayName, 3}, {"DDD", DayOfYear, 3}, {"DD", Day, 2}, {"D", DayOfWeek, 1},
    {"FF1", RoundedFraction, 1}, {"FF2", RoundedFraction, 2}, {"FF3", RoundedFraction, 3},
    {"FF4", RoundedFraction, 4}, {"FF5", RoundedFraction, 5}, {"FF6", RoundedFraction, 6},
    {"HH24", Hour24, 2}, {"HH12", Hour12, 2}, {"HH", Hour12, 2}, {"MI", Minute, 2},
    {"SSSSS", SecondOfDay, 5}, {"SSSS", SecondOfDay, 4}, {"SS", Second, 2}, {"MS", Fraction, 3}, {"US", Fraction, 6},
    {"IDDD", IsoDayOfYear, 3}, {"ID", IsoDayOfWeek, 1}, {"IW", IsoWeek, 2},
    {"IYYY", IsoYear, 4}, {"IYY", IsoYear, 3}, {"IY", IsoYear, 2}, {"I", IsoYear, 1},
    {"MM", Month, 2}, {"MONTH", MonthName, 9}, {"MON", MonthName, 3}, {"RM", RomanMonth, 4},
    {"OF", UtcOffset, 2}, {"TZH", ZoneHours, 2}, {"TZM", ZoneMinutes, 2}, {"TZ", ZoneName, 0},
    {"WW", WeekOfYear, 2}, {"W", WeekOfMonth, 1},
    {"Y,YYY", YearWithComma, 4}, {"YYYY", Year, 4}, {"YYY", Year, 3}, {"YY", Year, 2}, {"Y", Year, 1},
};
// clang-format on

// Patterns are all in one case, except that a name may have a capital only.
std::optional<LetterCase> match(std::string_view picture, std::string_view name, bool may_be_title = false) {
  if (picture.size() < name.size()) return std::nullopt;
  if (picture.starts_with(name)) return LetterCase::Upper;
  const auto is_lower_form = [](char upper, char given) { return absl::ascii_tolower(upper) == given; };
  if (!std::equal(name.begin() + 1, name.end(), picture.begin() + 1, is_lower_form)) return std::nullopt;
  if (is_lower_form(name[0], picture[0])) return LetterCase::Lower;
  return may_be_title && name[0] == picture[0] ? std::optional(LetterCase::Title) : std::nullopt;
}

std::optional<LetterCase> take(std::string_view& picture, std::string_view name, bool may_be_title = false) {
  const std::optional<LetterCase> letters = match(picture, name, may_be_title);
  if (letters) picture.remove_prefix(name.size());
  return letters;
}

bool take_pattern(std::string_view& picture, DatePiece& piece) {
  const std::string_view start = picture;
  for (const Pattern& pattern : kPatterns) {
    const auto letters = take(picture, pattern.name, pattern.field == MonthName || pattern.field == DayName);
    if (!letters) continue;
    piece.field = pattern.field;
    piece.text = start.substr(0, pattern.name.size());
    piece.width = pattern.width;
    piece.letters = *letters;
    piece.ordinal = take(picture, "TH");
    if (!piece.ordinal && picture.starts_with("SP")) picture.remove_prefix(2);
    return true;
  }
  return false;
}

}  // namespace

bool is_picture_separator(char c) { return absl::ascii_ispunct(c); }

DatePicture parse_date_picture(std::string_view picture) {
  DatePicture pieces;
  while (!picture.empty()) {
    DatePiece piece;
    piece.fill_mode = take(picture, "FM").has_value();
    piece.translated = !piece.fill_mode && take(picture, "TM").has_value();
    if (picture.empty()) break;
    if (!take_pattern(picture, piece)) {
      piece.is_quoted = picture[0] == '"';
      piece.is_separator = !piece.is_quoted && (is_picture_separator(picture[0]) || absl::ascii_isspace(picture[0]));
      piece.text = take_picture_literal(picture);
    }
    if (!piece.text.empty()) pieces.push_back(std::move(piece));
  }
  return pieces;
}

}  // namespace sluice
