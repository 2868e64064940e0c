#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sluice {

bool is_ascii(std::string_view bytes);
// Valid text has no zero byte.
bool is_valid_utf8(std::string_view bytes);
void check_utf8(std::string_view bytes);  // throws 22021

// The rest take valid text.

constexpr bool is_continuation_byte(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }
constexpr std::size_t character_bytes(char first_byte) {
  const auto byte = static_cast<unsigned char>(first_byte);
  if (byte < 0xC0) return 1;
  if (byte < 0xE0) return 2;
  return byte < 0xF0 ? 3 : 4;
}

std::size_t count_characters(std::string_view text);
// All of `text` when it has no more than `count` characters.
std::string_view first_characters(std::string_view text, std::size_t count);
// The longest prefix of whole characters that fits in `bytes`.
std::string_view clip_to_bytes(std::string_view text, std::size_t bytes);

// Decodes the character at `position`, and moves past it.
char32_t next_character(std::string_view text, std::size_t& position);
void append_character(char32_t character, std::string& out);

constexpr std::string_view without_padding(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace sluice
