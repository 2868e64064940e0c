#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/type.h"

// The ways in which people and spreadsheets write numbers and dates.

namespace sluice::files {

enum class DecimalMark : std::uint8_t { Unknown, Point, Comma };
enum class DayPlace : std::uint8_t { Unknown, First, Second };  // in 01/02/2024

struct Conventions {
  DecimalMark decimal = DecimalMark::Unknown;
  DayPlace day = DayPlace::Unknown;
  bool point_is_usual = true;  // so that 1.234 needs no proof
};

// These write `text` as PostgreSQL reads it, and give the narrowest type that holds it. They give none for text
// that is not spelled so.

// Int8 or Numeric. Thousands may be set apart.
std::optional<TypeId> respell_number(std::string_view text, DecimalMark mark, std::string& out);
// Date, Timestamp or TimestampTz.
std::optional<TypeId> respell_moment(std::string_view text, DayPlace place, std::string& out);

// 007 and +4930123 are codes, which a number would not give back.
bool looks_like_code(std::string_view text);

}  // namespace sluice::files
