#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sluice {

// What the pictures of dates and of numbers share.

// Removes from `picture` its next piece that is no pattern: a "quoted string", or one character.
std::string take_picture_literal(std::string_view& picture);

// Removes and returns the next UTF-8 character, if there is one.
std::string_view take_character(std::string_view& text);

// st, nd, rd or th, for a number that ends with `digits`.
std::string_view ordinal_suffix(std::string_view digits, bool upper_case);

// For 1 to 3999, in upper case.
std::string roman_numeral(std::int64_t number);

}  // namespace sluice
