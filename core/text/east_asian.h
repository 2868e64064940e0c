#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "core/text/encoding.h"

// The encodings of several bytes a character that Sluice converts: EUC_JP, EUC_CN, EUC_KR, SJIS and GBK. iconv has
// their tables, and this says where PostgreSQL's differ.

namespace sluice {

bool is_east_asian(Encoding encoding);

// The length of the character that begins with this byte; 1 in any other encoding.
std::size_t encoded_bytes(Encoding encoding, char first_byte);
// For a character that is not ASCII.
bool is_well_formed(Encoding encoding, std::string_view character);

// Whether PostgreSQL shares iconv's mapping of the character. It has none for control or private characters.
bool maps_from_unicode(Encoding encoding, char32_t character);
bool maps_to_unicode(Encoding encoding, std::string_view bytes, char32_t character);
// Where the encoding has two codes for a character, and PostgreSQL writes the other one.
std::optional<std::string_view> preferred_code(Encoding encoding, char32_t character);

}  // namespace sluice
