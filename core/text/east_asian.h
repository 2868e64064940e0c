#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/text/encoding.h"

// The encodings of several bytes a character that Sluice converts: EUC_JP, EUC_CN, EUC_KR, SJIS, GBK and UHC. iconv
// has their tables, and this says where PostgreSQL's differ.

namespace sluice {

bool is_east_asian(Encoding encoding);

// The length of the character that begins with this byte; 1 in any other encoding.
std::size_t encoded_bytes(Encoding encoding, char first_byte);
// For a character that is not ASCII.
bool is_well_formed(Encoding encoding, std::string_view character);

// Whether PostgreSQL shares iconv's mapping of the character. It has none for control or private characters.
bool maps_from_unicode(Encoding encoding, char32_t character);
bool maps_to_unicode(Encoding encoding, std::string_view bytes, char32_t character);
// Where PostgreSQL writes a code that iconv does not: the other of two, or one that iconv lacks.
std::optional<std::string> preferred_code(Encoding encoding, char32_t character);
// The character of a code that PostgreSQL has and iconv lacks.
std::optional<char32_t> added_character(Encoding encoding, std::string_view bytes);

}  // namespace sluice
