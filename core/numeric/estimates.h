#pragma once

#include <optional>

#include "core/numeric/numeric.h"

namespace sluice {

// A floating-point value with a bound on its error. It spares most inexact results their long arithmetic: a result is
// taken from it only when every value within the bound rounds to the same digits.
struct Estimate {
  long double value;
  long double error;

  static std::optional<Estimate> of(NumericValue number);  // of one that is Small, with a modest scale

  Estimate exp() const;
  Estimate ln() const;  // of a positive value
  Estimate operator*(Estimate other) const;
  Estimate operator/(Estimate other) const;

  std::optional<NumericValue> rounded(int scale) const;
};

// The position of the first digit of ln(value), unless the value is near 1 or the logarithm near a power of ten.
std::optional<int> plain_magnitude_of_ln(NumericValue value);

// Correctly rounded, if the square of the result's coefficient fits in 128 bits.
std::optional<NumericValue> small_square_root(NumericValue value, int scale);

}  // namespace sluice
