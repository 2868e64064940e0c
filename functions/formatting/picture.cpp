#include "functions/formatting/picture.h"

#include <utility>

#include "core/error.h"
#include "core/text/utf8.h"
#include "core/time/scanner.h"

namespace sluice {

std::string take_picture_literal(std::string_view& picture) {
  if (picture.starts_with("\\\"")) {
    picture.remove_prefix(2);
    return "\"";
  }
  if (!picture.starts_with('"')) return std::string(take_character(picture));
  picture.remove_prefix(1);
  std::string literal;
  while (!picture.empty()) {
    const std::string_view character = take_character(picture);
    if (character == "\"") break;
    literal += character == "\\" && !picture.empty() ? take_character(picture) : character;
  }
  return literal;
}

std::string_view take_character(std::string_view& text) {
  const std::string_view character = text.substr(0, text.empty() ? 0 : character_bytes(text[0]));
  text.remove_prefix(character.size());
  return character;
}

std::string_view ordinal_suffix(std::string_view digits, bool upper_case) {
  if (digits.empty() || !is_ascii_digit(digits.back())) {
    throw SqlError(SqlState::InvalidTextRepresentation, "{} is not a number", quoted(digits));
  }
  const bool is_teen = digits.size() > 1 && digits[digits.size() - 2] == '1';
  const std::size_t form = is_teen || digits.back() > '3' ? 0 : digits.back() - '0';
  return std::string_view(upper_case ? "THSTNDRD" : "thstndrd").substr(form * 2, 2);
}

std::string roman_numeral(std::int64_t number) {
  static constexpr std::pair<int, std::string_view> kSymbols[] = {
      {1000, "M"}, {900, "CM"}, {500, "D"}, {400, "CD"}, {100, "C"}, {90, "XC"}, {50, "L"},
      {40, "XL"},  {10, "X"},   {9, "IX"},  {5, "V"},    {4, "IV"},  {1, "I"}};
  std::string numeral;
  for (const auto& [value, symbol] : kSymbols) {
    for (; number >= value; number -= value) numeral += symbol;
  }
  return numeral;
}

}  // namespace sluice
