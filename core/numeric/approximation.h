#pragma once

#include <optional>

#include "core/numeric/numeric.h"

namespace sluice {

// A floating-point value with a bound on its error. It spares most inexact results their long arithmetic: a result is
// taken from it only when every value within the bound rounds to the same digits.
struct Approximation {
  long double value;
  long double error;

  static std::optional<Approximation> of(NumericValue number);  // of one that is Small, with a modest scale

  Approximation exp() const;
  Approximation ln() const;  // of a positive value
  Approximation operator*(Approximation other) const;
  Approximation operator/(Approximation other) const;

  std::optional<NumericValue> rounded(int scale) const;
};

// The position of the first digit of ln(value), unless the value is near 1 or the logarithm near a power of ten.
std::optional<int> plain_magnitude_of_ln(NumericValue value);

// Correctly rounded, if the square of the result's coefficient fits in 128 bits.
std::optional<NumericValue> small_square_root(NumericValue value, int scale);

}  // namespace sluice
