#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sluice {

inline constexpr std::array<std::string_view, 12> kMonthNames = {"January",   "February", "March",    "April",
                                                                 "May",       "June",     "July",     "August",
                                                                 "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> kDayNames = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                              "Thursday", "Friday", "Saturday"};

// clang-format off
enum class TimeUnit : std::uint8_t {
  Microsecond, Millisecond, Second, Minute, Hour, Day, Week, Month, Quarter, Year, Decade, Century, Millennium,
  Timezone, TimezoneHour, TimezoneMinute,
  // Only for extract().
  Epoch, DayOfWeek, IsoDayOfWeek, DayOfYear, IsoYear, Julian,
};
// clang-format on

// A unit of an interval or of date_trunc(), in any of its lower-case spellings.
std::optional<TimeUnit> find_time_unit(std::string_view word);

// A word that has a meaning in the text of a date or a time.
struct DateWord {
  // clang-format off
  enum class Kind : std::uint8_t {
    Noise, Month, Weekday, Meridiem, Era, Daylight, TimeFollows, Label, Now, RelativeDay, Midnight, Epoch, Infinity,
  };
  // clang-format on
  Kind kind;
  int value = 0;  // a month, a number of hours or days, a sign, or the TimeUnit of a label
};

std::optional<DateWord> find_date_word(std::string_view word);

}  // namespace sluice
