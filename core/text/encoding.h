#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"

namespace sluice {

// One of PostgreSQL's character encodings. The value is its number, as pg_char_to_encoding() gives it.
enum class Encoding : int { SqlAscii = 0, Utf8 = 6 };

// By name or alias, ignoring case and punctuation.
std::optional<Encoding> find_encoding(std::string_view name);
std::string_view name_of(Encoding encoding);  // empty when there is no such number

// Whether Sluice has PostgreSQL's mapping for it. Converting any other is refused.
bool can_convert(Encoding encoding);
// These throw 22021 for bytes that are not valid, and 22P05 for a character that the target lacks.
std::string to_utf8(std::string_view bytes, Encoding from);
std::string from_utf8(std::string_view text, Encoding to);

SqlError invalid_bytes(std::string_view character, Encoding encoding);

}  // namespace sluice
