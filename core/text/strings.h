#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/memory.h"

namespace sluice {

// PostgreSQL's limit on the size of one value.
inline constexpr std::size_t kMaxValueBytes = (std::size_t{1} << 30U) - 5;
void check_value_size(std::size_t bytes);  // throws 54000

// Pads to the length of a char(n), which `text` does not exceed.
std::string_view pad_to_length(std::string_view text, std::size_t length, Arena& arena);

// "char", to and from its text.
std::string_view char_from_text(std::string_view text, Arena& arena);
void append_char_as_text(std::string_view stored, std::string& out);

// The two text formats of bytea. The hexadecimal one is without its \x.
void append_hex(std::string_view bytes, std::string& out);
std::string_view decode_hex(std::string_view text, Arena& arena);
enum class Escaped : std::uint8_t { Unprintable, ZeroAndHighBit };
void append_escaped(std::string_view bytes, Escaped which, std::string& out);
std::string_view decode_escapes(std::string_view text, Arena& arena);

}  // namespace sluice
