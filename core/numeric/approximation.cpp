#include "core/numeric/approximation.h"

#include <array>
#include <cmath>
#include <limits>

#include "core/numeric/wide.h"

namespace sluice {
namespace {

// Of one arithmetic operation, and of the C library's exp() and log(), relative to the result.
constexpr long double kRoundingError = std::numeric_limits<long double>::epsilon() / 2;
constexpr long double kLibraryError = 4 * kRoundingError;

// Those that a significand of 64 bits holds exactly.
constexpr auto kScaleFactors = [] {
  std::array<long double, 28> powers{1};
  for (std::size_t exponent = 1; exponent < powers.size(); ++exponent) powers[exponent] = powers[exponent - 1] * 10;
  return powers;
}();

bool has_factor(int scale) { return scale >= 0 && scale < std::ssize(kScaleFactors); }

}  // namespace

std::optional<Approximation> Approximation::of(NumericValue number) {
  if (!is_small(number) || !has_factor(number.scale)) return std::nullopt;
  const long double value = static_cast<long double>(number.coefficient) / kScaleFactors[number.scale];
  return Approximation{value, std::abs(value) * kRoundingError};
}

Approximation Approximation::exp() const {
  const long double result = std::exp(value);
  return {result, result * (error + kLibraryError)};
}

Approximation Approximation::ln() const {
  const long double result = std::log(value);
  return {result, error / value + std::abs(result) * kLibraryError};
}

Approximation Approximation::operator*(Approximation other) const {
  const long double result = value * other.value;
  return {result, error * std::abs(other.value) + other.error * std::abs(value) + std::abs(result) * kRoundingError};
}

Approximation Approximation::operator/(Approximation other) const {
  const long double result = value / other.value;
  return {result, (error + other.error * std::abs(result)) / (std::abs(other.value) - other.error) +
                      std::abs(result) * kRoundingError};
}

std::optional<NumericValue> Approximation::rounded(int scale) const {
  if (!has_factor(scale) || !(error >= 0)) return std::nullopt;
  const Approximation scaled = *this * Approximation{kScaleFactors[scale], 0};
  constexpr long double kLargest = 1e18L;
  constexpr long double kClearOfTie = 0.499L;
  if (!(std::abs(scaled.value) < kLargest)) return std::nullopt;
  const long long nearest = std::llrint(scaled.value);
  if (std::abs(scaled.value - static_cast<long double>(nearest)) + scaled.error > kClearOfTie) return std::nullopt;
  return NumericValue::small(nearest, scale);
}

std::optional<int> plain_magnitude_of_ln(NumericValue value) {
  const std::optional<Approximation> near = Approximation::of(value);
  if (!near) return std::nullopt;
  const double size = std::abs(std::log(static_cast<double>(near->value)));
  if (size > 0.11 && size < 9.99) return 0;
  return size > 10.01 ? std::optional(1) : std::nullopt;
}

std::optional<NumericValue> small_square_root(NumericValue value, int scale) {
  const int shift = 2 * scale - value.scale;
  const std::optional<Int128> square = shift >= 0 && scale >= 0 ? wide_coefficient(value, shift) : std::nullopt;
  if (!square) return std::nullopt;
  Int128 root = std::llrint(std::sqrt(static_cast<long double>(*square)));
  while (root * (root + 1) < *square) ++root;
  while (root > 0 && root * (root - 1) >= *square) --root;
  return NumericValue::small(static_cast<std::int64_t>(root), scale);
}

}  // namespace sluice
