#pragma once

#include <cstdint>
#include <string_view>

#include "functions/formatting/date_picture.h"

namespace sluice {

// What a text says, read by a picture. As in PostgreSQL, a field that is 0 counts as not given.
struct ScannedFields {
  enum class Calendar : std::uint8_t { Unknown, Gregorian, IsoWeeks };

  std::int64_t century = 0, year = 0, month = 0, day = 0, day_of_year = 0, weekday = 0, week = 0, week_of_month = 0;
  std::int64_t julian_day = 0, is_bc = 0;
  std::int64_t hour = 0, minute = 0, second = 0, second_of_day = 0, milliseconds = 0, microseconds = 0, is_pm = 0;
  std::int64_t zone_sign = 0, zone_hours = 0, zone_minutes = 0;
  int year_digits = 0;
  int precision = -1;
  bool twelve_hour_clock = false;
  Calendar calendar = Calendar::Unknown;
};

// Makes a date and a time of the fields. `text` is for errors.
ScannedTimestamp assemble_timestamp(const ScannedFields& fields, std::string_view text);

}  // namespace sluice
