#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/time/time_zone.h"

namespace sluice {

// A zone written as a POSIX rule: UTC+3, <+0530>-05:30, CET-1CEST,M3.5.0,M10.5.0/3. Abseil reads none of these.
struct PosixZone {
  // When the clocks change each year.
  struct Change {
    char form = 'M';  // M: a weekday of a month; J: a day of a year without February 29; otherwise a day from 0
    int month = 0;
    int week = 0;
    int day = 0;
    int seconds = 2 * 3600;
  };

  static std::optional<PosixZone> parse(std::string_view rule);
  ZoneOffset at(std::int64_t instant) const;

  std::string standard_name;
  int standard_offset = 0;
  std::string daylight_name;  // empty when there is no daylight time
  int daylight_offset = 0;
  Change start = {.month = 3, .week = 2};
  Change end = {.month = 11, .week = 1};
};

}  // namespace sluice
