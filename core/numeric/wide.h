#pragma once

#include <array>
#include <optional>

#include "core/numeric/numeric.h"

namespace sluice {

// Coefficients of up to 37 digits in 128 bits: the step between machine integers and GMP.

inline constexpr int kWideDigits = 37;

inline constexpr auto kWidePowersOfTen = [] {
  std::array<Int128, kWideDigits + 1> powers{1};
  for (std::size_t exponent = 1; exponent < powers.size(); ++exponent) powers[exponent] = powers[exponent - 1] * 10;
  return powers;
}();

constexpr Int128 magnitude_of(Int128 value) { return value < 0 ? -value : value; }

// The coefficient times 10^shift, if that has at most kWideDigits digits. `shift` is not negative.
inline std::optional<Int128> wide_coefficient(NumericValue value, int shift = 0) {
  if (shift > kWideDigits || !is_finite(value)) return std::nullopt;
  Int128 coefficient = 0;
  if (is_small(value)) {
    coefficient = value.coefficient;
  } else {
    const std::uint64_t high = value.limb_count > 1 ? value.limbs[1] : 0;
    if (value.limb_count > 2 || high >> 63U != 0) return std::nullopt;
    coefficient = static_cast<Int128>(static_cast<unsigned __int128>(high) << 64U | value.limbs[0]);
    if (value.negative) coefficient = -coefficient;
  }
  if (magnitude_of(coefficient) >= kWidePowersOfTen[kWideDigits - shift]) return std::nullopt;
  return coefficient * kWidePowersOfTen[shift];
}

// Whether a quotient that was cut toward zero, leaving a remainder, must move one step away from zero.
constexpr bool rounds_away(Rounding rounding, bool negative, bool at_least_half) {
  switch (rounding) {
    case Rounding::HalfAwayFromZero: return at_least_half;
    case Rounding::Down: return negative;
    case Rounding::Up: return !negative;
    case Rounding::TowardZero: break;
  }
  return false;
}

constexpr Int128 divide_rounding(Int128 dividend, Int128 divisor, Rounding rounding) {
  const Int128 quotient = dividend / divisor;
  const Int128 remainder = magnitude_of(dividend - quotient * divisor);
  const bool negative = (dividend < 0) != (divisor < 0);
  if (remainder == 0 || !rounds_away(rounding, negative, 2 * remainder >= magnitude_of(divisor))) return quotient;
  return negative ? quotient - 1 : quotient + 1;
}

}  // namespace sluice
