#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"

namespace sluice {

// clang-format off
enum class NumberSymbol : std::uint8_t {
  Literal, Nine, Zero, Point, Comma, Currency, AnchoredSign, Minus, Plus, EitherSign, Brackets, Roman, Ordinal,
  Shift, Exponent, FillMode, Blank, Ignored,
};
// clang-format on

struct NumberPiece {
  NumberSymbol symbol;
  std::string text;  // a literal's, or the pattern as it was written
};

// A picture such as 'FM9,990.00S', in the C locale.
struct NumberPicture {
  explicit NumberPicture(std::string_view picture);

  bool has(NumberSymbol symbol) const { return (symbols_ >> static_cast<unsigned>(symbol) & 1U) != 0; }
  bool places_minus() const { return has(NumberSymbol::Minus) || has(NumberSymbol::EitherSign); }
  bool places_plus() const { return has(NumberSymbol::Plus) || has(NumberSymbol::EitherSign); }

  std::vector<NumberPiece> pieces;
  int whole_digits = 0;
  int fraction_digits = 0;
  int shifted_digits = 0;       // after V
  int first_zero = -1;          // the position among the whole digits from which zeros are shown
  int digits_to_last_zero = 0;  // of both parts
  int digits_before_sign = -1;  // for an S that comes before any point

 private:
  void check(NumberSymbol symbol) const;
  void count(NumberSymbol symbol);

  unsigned symbols_ = 0;
};

// These append to `out`. `significant_digits` is 6 for a float4 and 15 for a float8.
void format_numeric(std::string& out, const NumberPicture& picture, NumericValue value, Arena& scratch);
void format_float(std::string& out, const NumberPicture& picture, double value, int significant_digits);

NumericValue scan_number(std::string_view text, const NumberPicture& picture, Arena& arena);

}  // namespace sluice
