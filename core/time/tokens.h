#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/time/calendar.h"
#include "core/time/scanner.h"

namespace sluice {

struct TimeToken {
  enum class Kind : std::uint8_t {
    Number,    // 20240110, 1.5
    Clock,     // 08:00:05.25
    Compound,  // parts joined by punctuation: 2024-01-10, 10-jan-2024, america/new_york
    Signed,    // -08:00, +3
    Word,      // january, -infinity
  };
  Kind kind;
  std::string text;  // in lower case
};

// The text of a date, time or interval that is being read: its tokens, the pieces that all three have, and its errors.
class TimeInput {
 public:
  TimeInput(std::string_view text, std::string_view type_name) : text_(text), type_name_(type_name) {}

  std::vector<TimeToken> tokens() const;

  std::int64_t read_int64(Scanner& in) const;
  int read_int32(Scanner& in) const;
  // A fraction of a second that ends the token, in microseconds; 0 at the token's end.
  int read_microseconds(Scanner& in) const;
  // h:m, h:m:s, h:m:s.f or m:s.f, with any number of hours. `short_is_minutes` makes the first form m:s.
  ClockTime read_clock(std::string_view token, bool short_is_minutes = false) const;
  // +h, +hhmm, +h:m or +h:m:s, in seconds east of UTC.
  int read_zone_offset(std::string_view token) const;

  SqlError bad_format() const;
  SqlError field_overflow() const;

 private:
  bool is_interval() const { return type_name_ == "interval"; }

  std::string_view text_;
  std::string_view type_name_;
};

}  // namespace sluice
