#include "core/text/strings.h"

#include <algorithm>
#include <optional>

#include "core/error.h"
#include "core/text/characters.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

void append_octal_escape(unsigned char byte, std::string& out) {
  out += '\\';
  for (const unsigned shift : {6U, 3U, 0U}) out += static_cast<char>('0' + ((byte >> shift) & 7U));
}

// The byte of the \ooo that `text` starts with.
std::optional<char> octal_escape(std::string_view text, char highest_first_digit) {
  if (text.size() < 4 || text[0] != '\\' || text[1] > highest_first_digit) return std::nullopt;
  int value = 0;
  for (const char digit : text.substr(1, 3)) {
    if (digit < '0' || digit > '7') return std::nullopt;
    value = value * 8 + (digit - '0');
  }
  return static_cast<char>(value);
}

SqlError bad_hex_digit(std::string_view text, std::size_t position) {
  if (position == text.size())
    return {SqlState::InvalidParameterValue, "invalid hexadecimal data: odd number of digits"};
  return {SqlState::InvalidParameterValue, "invalid hexadecimal digit: \"{}\"",
          first_characters(text.substr(position), 1)};
}

}  // namespace

void check_value_size(std::size_t bytes) {
  if (bytes > kMaxValueBytes) throw SqlError(SqlState::ProgramLimitExceeded, "requested length too large");
}

std::string_view pad_to_length(std::string_view text, std::size_t length, Arena& arena) {
  const std::size_t padding = length - count_characters(text);
  char* place = arena.allocate(text.size() + padding);
  std::fill_n(std::copy(text.begin(), text.end(), place), padding, ' ');
  return {place, text.size() + padding};
}

std::string_view char_from_text(std::string_view text, Arena& arena) {
  if (text.empty()) return {};
  const char byte = text.size() == 4 ? octal_escape(text, '7').value_or(text[0]) : text[0];
  return byte == 0 ? std::string_view() : arena.store({&byte, 1});
}

void append_char_as_text(std::string_view stored, std::string& out) {
  if (is_ascii(stored)) {
    out += stored;
  } else {
    append_octal_escape(stored[0], out);
  }
}

void append_hex(std::string_view bytes, std::string& out) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out.resize(out.size() + 2 * bytes.size());
  char* next = out.data() + out.size() - 2 * bytes.size();
  for (const unsigned char byte : bytes) {
    *next++ = kDigits[byte >> 4U];
    *next++ = kDigits[byte & 15U];
  }
}

std::string_view decode_hex(std::string_view text, Arena& arena) {
  char* bytes = arena.allocate(text.size() / 2);
  std::size_t size = 0;
  for (std::size_t position = 0; position < text.size(); ++position) {
    const int high = hex_digit_value(text[position]);
    if (high < 0) {
      if (is_sql_space(text[position]) && text[position] != '\f') continue;
      throw bad_hex_digit(text, position);
    }
    const int low = ++position < text.size() ? hex_digit_value(text[position]) : -1;
    if (low < 0) throw bad_hex_digit(text, position);
    bytes[size++] = static_cast<char>(high * 16 + low);
  }
  return {bytes, size};
}

void append_escaped(std::string_view bytes, Escaped which, std::string& out) {
  for (const unsigned char byte : bytes) {
    if (which == Escaped::Unprintable ? byte < 0x20 || byte > 0x7E : byte == 0 || byte > 0x7F) {
      append_octal_escape(byte, out);
    } else {
      out.append(byte == '\\' ? 2 : 1, static_cast<char>(byte));
    }
  }
}

std::string_view decode_escapes(std::string_view text, Arena& arena) {
  char* bytes = arena.allocate(text.size());
  std::size_t size = 0;
  while (!text.empty()) {
    if (text[0] != '\\' || text.starts_with("\\\\")) {
      bytes[size++] = text[0];
      text.remove_prefix(text[0] == '\\' ? 2 : 1);
    } else if (const std::optional<char> byte = octal_escape(text, '3')) {
      bytes[size++] = *byte;
      text.remove_prefix(4);
    } else {
      throw SqlError(SqlState::InvalidTextRepresentation, "invalid input syntax for type bytea");
    }
  }
  return {bytes, size};
}

}  // namespace sluice
