#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/type.h"

namespace sluice {

// The text forms of booleans, integers and floats, for code that has no Datum at hand.

std::string_view trim_spaces(std::string_view text);                   // ASCII white space, as input functions skip it
SqlError invalid_input(std::string_view type, std::string_view text);  // 22P02

std::optional<bool> parse_bool(std::string_view text);             // also yes, on, 1 and unique prefixes
std::int64_t integer_from_text(std::string_view text, TypeId id);  // Int2, Int4 or Int8
double float_from_text(std::string_view text, TypeId id);          // Float4 or Float8

void append_integer(std::int64_t value, std::string& out);
void append_float(double value, TypeId id, int extra_float_digits, std::string& out);

// Whether Int2, Int4 or Int8 holds `value`.
constexpr bool fits_integer(std::int64_t value, TypeId id) {
  if (id == TypeId::Int2) return value == static_cast<std::int16_t>(value);
  return id != TypeId::Int4 || value == static_cast<std::int32_t>(value);
}

}  // namespace sluice
