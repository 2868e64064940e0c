#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/three_way.h"
#include "core/value.h"

namespace sluice {

// PostgreSQL's numeric, with its scale rules, special values and errors. A result points into `arena` or into an
// argument, and only when its coefficient needs more than 64 bits.

using Int128 = __int128;

inline constexpr int kMaxNumericScale = 16383;
inline constexpr int kMaxNumericIntegerDigits = 131072;

inline constexpr auto kPowersOfTen = [] {
  std::array<std::int64_t, 19> powers{1};
  for (std::size_t exponent = 1; exponent < powers.size(); ++exponent) powers[exponent] = powers[exponent - 1] * 10;
  return powers;
}();

inline bool is_small(NumericValue value) { return value.kind == NumericValue::Kind::Small; }
inline bool is_finite(NumericValue value) { return value.kind <= NumericValue::Kind::Big; }
inline bool is_nan(NumericValue value) { return value.kind == NumericValue::Kind::NaN; }
inline bool is_infinite(NumericValue value) { return value.kind > NumericValue::Kind::NaN; }
inline bool is_zero(NumericValue value) { return is_small(value) && value.coefficient == 0; }
int numeric_sign(NumericValue value);  // 0 for NaN

inline NumericValue numeric_nan() { return {{0}, 0, NumericValue::Kind::NaN, false, 0}; }
inline NumericValue numeric_infinity(int sign) {
  return {{0}, 0, sign < 0 ? NumericValue::Kind::MinusInfinity : NumericValue::Kind::PlusInfinity, false, 0};
}

// coefficient / 10^scale. For 64 bits, NumericValue::small() is enough.
NumericValue numeric_from_int128(Int128 coefficient, int scale, Arena& arena);
// As the casts do: through 15 significant digits for a float8, and 6 for a float4.
NumericValue numeric_from_double(double value, Arena& arena, int significant_digits = 15);
// Rounds half away from zero. Empty for a special value, or one out of range.
std::optional<std::int64_t> numeric_to_int64(NumericValue value);
double numeric_to_double(NumericValue value);  // correctly rounded; throws when out of range

NumericValue numeric_from_text(std::string_view text, Arena& arena);
void append_numeric_text(NumericValue value, std::string& out);
std::string numeric_to_text(NumericValue value);
NumericValue numeric_from_binary(std::string_view bytes, Arena& arena);
void append_numeric_binary(NumericValue value, std::string& out);

enum class Rounding : std::uint8_t { HalfAwayFromZero, TowardZero, Down, Up };

// To `scale` digits after the point. A negative scale rounds to tens, hundreds and so on.
NumericValue numeric_round(NumericValue value, int scale, Arena& arena, Rounding rounding = Rounding::HalfAwayFromZero);
NumericValue numeric_trim_scale(NumericValue value, Arena& arena);  // without zeros at the end of the fraction
NumericValue numeric_negate(NumericValue value, Arena& arena);
NumericValue numeric_abs(NumericValue value, Arena& arena);
NumericValue numeric_divide(NumericValue left, NumericValue right, Arena& arena);
NumericValue numeric_divide_truncating(NumericValue left, NumericValue right, Arena& arena);  // div()
NumericValue numeric_modulo(NumericValue left, NumericValue right, Arena& arena);
std::uint64_t numeric_hash(NumericValue value);  // of the value, whatever its scale

// The general forms of the inline functions below.
namespace numeric_detail {
NumericValue add(NumericValue left, NumericValue right, Arena& arena);
NumericValue multiply(NumericValue left, NumericValue right, Arena& arena);
NumericValue apply_typmod(NumericValue value, std::int32_t typmod, Arena& arena);
int compare(NumericValue left, NumericValue right);

// Brings two values to the larger of their scales, if 64 bits then still hold both.
inline bool align(NumericValue& left, NumericValue& right) {
  if (!is_small(left) || !is_small(right)) return false;
  if (left.scale == right.scale) return true;
  const auto widen = [](NumericValue& value, std::int16_t scale) {
    const auto shift = static_cast<std::size_t>(scale - value.scale);
    std::int64_t widened = 0;
    if (shift >= kPowersOfTen.size() || __builtin_mul_overflow(value.coefficient, kPowersOfTen[shift], &widened)) {
      return false;
    }
    value.coefficient = widened;
    value.scale = scale;
    return true;
  };
  return left.scale < right.scale ? widen(left, right.scale) : widen(right, left.scale);
}
}  // namespace numeric_detail

inline NumericValue numeric_add(NumericValue left, NumericValue right, Arena& arena) {
  std::int64_t sum = 0;
  if (numeric_detail::align(left, right) && !__builtin_add_overflow(left.coefficient, right.coefficient, &sum)) {
    return NumericValue::small(sum, left.scale);
  }
  return numeric_detail::add(left, right, arena);
}

inline NumericValue numeric_subtract(NumericValue left, NumericValue right, Arena& arena) {
  std::int64_t difference = 0;
  if (numeric_detail::align(left, right) && !__builtin_sub_overflow(left.coefficient, right.coefficient, &difference)) {
    return NumericValue::small(difference, left.scale);
  }
  return numeric_detail::add(left, numeric_negate(right, arena), arena);
}

inline NumericValue numeric_multiply(NumericValue left, NumericValue right, Arena& arena) {
  std::int64_t product = 0;
  if (is_small(left) && is_small(right) && left.scale + right.scale <= kMaxNumericScale &&
      !__builtin_mul_overflow(left.coefficient, right.coefficient, &product)) {
    return NumericValue::small(product, left.scale + right.scale);
  }
  return numeric_detail::multiply(left, right, arena);
}

// NaN equals NaN, and is above everything else.
inline int numeric_compare(NumericValue left, NumericValue right) {
  if (!numeric_detail::align(left, right)) return numeric_detail::compare(left, right);
  return three_way(left.coefficient, right.coefficient);
}

// Rounds to the scale of numeric(precision, scale), and throws when the precision does not hold the result.
inline NumericValue numeric_apply_typmod(NumericValue value, std::int32_t typmod, Arena& arena) {
  if (typmod < 0) return value;
  if (is_small(value) && value.scale == typmod_scale(typmod)) {
    const auto precision = static_cast<std::size_t>(typmod_precision(typmod));
    if (precision >= kPowersOfTen.size()) return value;
    if (value.coefficient < kPowersOfTen[precision] && value.coefficient > -kPowersOfTen[precision]) return value;
  }
  return numeric_detail::apply_typmod(value, typmod, arena);
}

}  // namespace sluice
