#include "core/text/utf8.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/error.h"
#include "core/text/encoding.h"

namespace sluice {
namespace {

using Word = std::uint64_t;
constexpr Word kLowBits = 0x0101010101010101;
constexpr Word kHighBits = 0x8080808080808080;

Word word_at(std::string_view bytes, std::size_t position) {
  Word word = 0;
  std::memcpy(&word, bytes.data() + position, sizeof word);
  return word;
}

// The length of the character that `bytes` start with, or 0 when it is not valid.
std::size_t valid_character_bytes(std::string_view bytes) {
  const auto first = static_cast<unsigned char>(bytes[0]);
  if (first < 0x80) return first != 0 ? 1 : 0;
  const std::size_t length = character_bytes(bytes[0]);
  if (first < 0xC2 || first > 0xF4 || length > bytes.size()) return 0;
  if (!std::all_of(bytes.begin() + 1, bytes.begin() + length, is_continuation_byte)) return 0;
  const auto second = static_cast<unsigned char>(bytes[1]);
  const bool overlong = (first == 0xE0 && second < 0xA0) || (first == 0xF0 && second < 0x90);
  const bool out_of_range = (first == 0xED && second > 0x9F) || (first == 0xF4 && second > 0x8F);
  return overlong || out_of_range ? 0 : length;
}

std::size_t valid_prefix_bytes(std::string_view bytes) {
  std::size_t position = 0;
  while (position < bytes.size()) {
    if (bytes.size() >= sizeof(Word)) {
      // The last word overlaps the one before it.
      const std::size_t start = std::min(position, bytes.size() - sizeof(Word));
      const Word word = word_at(bytes, start);
      if (((word | (word - kLowBits)) & kHighBits) == 0) {
        position = start + sizeof(Word);
        continue;
      }
    }
    const std::size_t length = valid_character_bytes(bytes.substr(position));
    if (length == 0) break;
    position += length;
  }
  return position;
}

}  // namespace

bool is_ascii(std::string_view bytes) {
  Word seen = 0;
  if (bytes.size() < sizeof(Word)) {
    for (const char byte : bytes) seen |= static_cast<unsigned char>(byte);
  } else {
    const std::size_t last = bytes.size() - sizeof(Word);
    for (std::size_t position = 0; position < last; position += sizeof(Word)) seen |= word_at(bytes, position);
    seen |= word_at(bytes, last);
  }
  return (seen & kHighBits) == 0;
}

bool is_valid_utf8(std::string_view bytes) { return valid_prefix_bytes(bytes) == bytes.size(); }

void check_utf8(std::string_view bytes) {
  const std::size_t valid = valid_prefix_bytes(bytes);
  if (valid == bytes.size()) return;
  const std::size_t shown = static_cast<unsigned char>(bytes[valid]) < 0xF8 ? character_bytes(bytes[valid]) : 1;
  throw invalid_bytes(bytes.substr(valid, shown), Encoding::Utf8);
}

std::size_t count_characters(std::string_view text) {
  if (is_ascii(text)) return text.size();
  return text.size() - static_cast<std::size_t>(std::count_if(text.begin(), text.end(), is_continuation_byte));
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  if (count >= text.size()) return text;
  if (is_ascii(text.substr(0, count))) return text.substr(0, count);
  std::size_t position = 0;
  for (; count > 0 && position < text.size(); --count) position += character_bytes(text[position]);
  return text.substr(0, position);
}

std::string_view clip_to_bytes(std::string_view text, std::size_t bytes) {
  if (bytes >= text.size()) return text;
  while (bytes > 0 && is_continuation_byte(text[bytes])) --bytes;
  return text.substr(0, bytes);
}

char32_t next_character(std::string_view text, std::size_t& position) {
  const std::size_t length = std::min(character_bytes(text[position]), text.size() - position);
  char32_t character = static_cast<unsigned char>(text[position++]);
  if (length == 1) return character;
  character &= 0x7FU >> length;
  for (std::size_t i = 1; i < length; ++i) {
    character = character << 6U | (static_cast<unsigned char>(text[position++]) & 0x3FU);
  }
  return character;
}

void append_character(char32_t character, std::string& out) {
  if (character < 0x80) {
    out += static_cast<char>(character);
    return;
  }
  unsigned following = character < 0x800 ? 1 : 2;
  if (character >= 0x10000) following = 3;
  out += static_cast<char>((0xFF80U >> following) | (character >> (6 * following)));
  while (following-- > 0) out += static_cast<char>(0x80U | ((character >> (6 * following)) & 0x3FU));
}

}  // namespace sluice
