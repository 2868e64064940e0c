#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/type.h"

namespace sluice {

inline constexpr char32_t kLastCharacter = 0x10FFFF;

constexpr bool is_high_surrogate(char32_t unit) { return unit >= 0xD800 && unit <= 0xDBFF; }
constexpr bool is_low_surrogate(char32_t unit) { return unit >= 0xDC00 && unit <= 0xDFFF; }
constexpr char32_t join_surrogates(char32_t high, char32_t low) {
  return 0x10000 + ((high & 0x3FFU) << 10U) + (low & 0x3FFU);
}

// White space to PostgreSQL's scanner.
constexpr bool is_sql_space(char byte) {
  return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r' || byte == '\f';
}
constexpr void skip_sql_space(std::string_view& text) {
  while (!text.empty() && is_sql_space(text[0])) text.remove_prefix(1);
}

// Random digits would defeat the branch predictor, hence a table.
inline constexpr auto kHexDigitValues = [] {
  std::array<std::int8_t, 256> values{};
  values.fill(-1);
  for (std::int8_t value = 0; value < 16; ++value) {
    values[static_cast<std::size_t>("0123456789abcdef"[value])] = value;
    values[static_cast<std::size_t>("0123456789ABCDEF"[value])] = value;
  }
  return values;
}();

// -1 for what is not a hexadecimal digit.
constexpr int hex_digit_value(char byte) { return kHexDigitValues[static_cast<unsigned char>(byte)]; }

enum class CharacterClass : std::uint8_t { Alnum, Alpha, Digit, Graph, Lower, Print, Punct, Space, Upper };

// The default collation follows the C library's C.UTF-8, C knows only ASCII, and the others follow ICU.
bool is_in_class(char32_t character, CharacterClass group, Collation collation);
char32_t lower_case(char32_t character, Collation collation);
char32_t upper_case(char32_t character, Collation collation);

}  // namespace sluice
