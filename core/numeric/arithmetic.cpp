#include <algorithm>
#include <limits>

#include "core/error.h"
#include "core/hash.h"
#include "core/numeric/decimal.h"
#include "core/numeric/errors.h"
#include "core/numeric/wide.h"

namespace sluice {
namespace {

// Places the special values around the finite ones.
int rank_of(NumericValue value) {
  if (is_finite(value)) return 0;
  return is_nan(value) ? 2 : numeric_sign(value);
}

// The quotient when an operand is special or the divisor is zero.
std::optional<NumericValue> special_quotient(NumericValue left, NumericValue right) {
  if (is_nan(left) || is_nan(right) || (is_infinite(left) && is_infinite(right))) return numeric_nan();
  if (is_zero(right)) throw_division_by_zero();
  if (is_infinite(left)) return numeric_infinity(numeric_sign(left) * numeric_sign(right));
  if (is_infinite(right)) return NumericValue::small(0);
  return std::nullopt;
}

NumericValue divide_to_scale(NumericValue left, NumericValue right, int scale, Rounding rounding, Arena& arena) {
  const int shift = scale + right.scale - left.scale;
  const auto dividend = wide_coefficient(left, std::max(shift, 0));
  const auto divisor = wide_coefficient(right, std::max(-shift, 0));
  if (dividend && divisor) return numeric_from_int128(divide_rounding(*dividend, *divisor, rounding), scale, arena);
  return to_numeric(divide(to_decimal(left), to_decimal(right), scale, rounding), arena);
}

struct WidePair {
  Int128 left;
  Int128 right;
  int scale;
};

std::optional<WidePair> align_wide(NumericValue left, NumericValue right) {
  const int scale = std::max(left.scale, right.scale);
  const auto first = wide_coefficient(left, scale - left.scale);
  const auto second = wide_coefficient(right, scale - right.scale);
  if (!first || !second) return std::nullopt;
  return WidePair{*first, *second, scale};
}

[[noreturn]] void throw_field_overflow(std::int32_t typmod, std::string_view rule) {
  throw SqlError(SqlState::NumericOutOfRange, "numeric field overflow")
      .with_detail(
          fmt::format("A field with precision {}, scale {} {}.", typmod_precision(typmod), typmod_scale(typmod), rule));
}

bool has_more_digits_than(NumericValue value, int digits) {
  const auto wide = wide_coefficient(value);
  if (!wide) return digit_count(to_decimal(value).coefficient) > digits;
  return digits <= kWideDigits && magnitude_of(*wide) >= kWidePowersOfTen[digits];
}

}  // namespace

int numeric_sign(NumericValue value) {
  switch (value.kind) {
    case NumericValue::Kind::Small: return three_way<std::int64_t>(value.coefficient, 0);
    case NumericValue::Kind::Big: return value.negative ? -1 : 1;
    case NumericValue::Kind::PlusInfinity: return 1;
    case NumericValue::Kind::MinusInfinity: return -1;
    case NumericValue::Kind::NaN: break;
  }
  return 0;
}

NumericValue numeric_from_int128(Int128 coefficient, int scale, Arena& arena) {
  NumericValue value = NumericValue::small(static_cast<std::int64_t>(coefficient), scale);
  if (value.coefficient == coefficient) return value;
  const auto bits = static_cast<unsigned __int128>(coefficient);
  const unsigned __int128 magnitude = coefficient < 0 ? -bits : bits;
  auto* limbs = static_cast<std::uint64_t*>(arena.allocate_aligned(sizeof magnitude));
  limbs[0] = static_cast<std::uint64_t>(magnitude);
  limbs[1] = static_cast<std::uint64_t>(magnitude >> 64U);
  value.limbs = limbs;
  value.kind = NumericValue::Kind::Big;
  value.negative = coefficient < 0;
  value.limb_count = limbs[1] != 0 ? 2 : 1;
  return value;
}

std::optional<std::int64_t> numeric_to_int64(NumericValue value) {
  Arena scratch;
  const NumericValue whole = numeric_round(value, 0, scratch);
  if (!is_small(whole)) return std::nullopt;
  return whole.coefficient;
}

NumericValue numeric_round(NumericValue value, int scale, Arena& arena, Rounding rounding) {
  if (!is_finite(value) || scale == value.scale) return value;
  scale = std::clamp(scale, -kMaxNumericIntegerDigits - 1, kMaxNumericScale);
  const int dropped = value.scale - scale;
  if (scale >= 0 && dropped <= kWideDigits) {
    if (const auto wide = wide_coefficient(value, std::max(-dropped, 0))) {
      const Int128 kept = dropped > 0 ? divide_rounding(*wide, kWidePowersOfTen[dropped], rounding) : *wide;
      return numeric_from_int128(kept, scale, arena);
    }
  }
  return to_numeric(rescaled(to_decimal(value), scale, rounding), arena);
}

NumericValue numeric_trim_scale(NumericValue value, Arena& arena) {
  if (is_zero(value)) return NumericValue::small(0);
  if (is_small(value)) {
    for (; value.scale > 0 && value.coefficient % 10 == 0; --value.scale) value.coefficient /= 10;
    return value;
  }
  if (!is_finite(value) || value.scale == 0 || value.limbs[0] % 2 != 0) return value;
  mpz_class rest;
  const mpz_class ten = 10;
  const auto zeros = mpz_remove(rest.get_mpz_t(), to_decimal(value).coefficient.get_mpz_t(), ten.get_mpz_t());
  return numeric_round(value, std::max(value.scale - static_cast<int>(zeros), 0), arena);
}

NumericValue numeric_negate(NumericValue value, Arena& arena) {
  if (!is_finite(value)) return is_nan(value) ? value : numeric_infinity(-numeric_sign(value));
  if (const auto wide = wide_coefficient(value)) return numeric_from_int128(-*wide, value.scale, arena);
  value.negative = !value.negative;
  return value;
}

NumericValue numeric_abs(NumericValue value, Arena& arena) {
  return numeric_sign(value) < 0 ? numeric_negate(value, arena) : value;
}

NumericValue numeric_divide(NumericValue left, NumericValue right, Arena& arena) {
  if (const auto special = special_quotient(left, right)) return *special;
  return divide_to_scale(left, right, division_scale(left, right), Rounding::HalfAwayFromZero, arena);
}

NumericValue numeric_divide_truncating(NumericValue left, NumericValue right, Arena& arena) {
  if (const auto special = special_quotient(left, right)) return *special;
  return divide_to_scale(left, right, 0, Rounding::TowardZero, arena);
}

NumericValue numeric_modulo(NumericValue left, NumericValue right, Arena& arena) {
  if (is_nan(left) || is_nan(right)) return numeric_nan();
  if (is_zero(right)) throw_division_by_zero();
  if (is_infinite(left)) return numeric_nan();
  if (is_infinite(right)) return left;
  if (const auto wide = align_wide(left, right))
    return numeric_from_int128(wide->left % wide->right, wide->scale, arena);
  const Decimal dividend = to_decimal(left);
  const Decimal divisor = to_decimal(right);
  return to_numeric(dividend - divisor * divide(dividend, divisor, 0, Rounding::TowardZero), arena);
}

std::uint64_t numeric_hash(NumericValue value) {
  if (!is_finite(value)) return hash_integer(std::numeric_limits<std::int64_t>::max() - rank_of(value) - 1);
  Arena scratch;
  const NumericValue least = numeric_trim_scale(value, scratch);
  const auto seed = static_cast<std::uint64_t>(least.scale) << 48U;
  if (is_small(least)) return combine_hashes(seed, static_cast<std::uint64_t>(least.coefficient));
  const std::string_view limbs(reinterpret_cast<const char*>(least.limbs), least.limb_bytes());
  return combine_hashes(seed + (least.negative ? 1 : 0), hash_bytes(limbs));
}

NumericValue numeric_detail::add(NumericValue left, NumericValue right, Arena& arena) {
  if (is_finite(left) != is_finite(right)) return is_finite(left) ? right : left;
  if (!is_finite(left)) return left.kind == right.kind ? left : numeric_nan();
  if (const auto wide = align_wide(left, right))
    return numeric_from_int128(wide->left + wide->right, wide->scale, arena);
  return to_numeric(to_decimal(left) + to_decimal(right), arena);
}

NumericValue numeric_detail::multiply(NumericValue left, NumericValue right, Arena& arena) {
  if (!is_finite(left) || !is_finite(right)) {
    const int sign = numeric_sign(left) * numeric_sign(right);
    return sign == 0 ? numeric_nan() : numeric_infinity(sign);
  }
  const int scale = left.scale + right.scale;
  if (is_small(left) && is_small(right) && scale <= kMaxNumericScale) {
    return numeric_from_int128(Int128{left.coefficient} * right.coefficient, scale, arena);
  }
  return to_numeric(rescaled(to_decimal(left) * to_decimal(right), std::min(scale, kMaxNumericScale)), arena);
}

int numeric_detail::compare(NumericValue left, NumericValue right) {
  if (!is_finite(left) || !is_finite(right)) return std::clamp(rank_of(left) - rank_of(right), -1, 1);
  if (const auto wide = align_wide(left, right)) return three_way(wide->left, wide->right);
  return sluice::compare(to_decimal(left), to_decimal(right));
}

NumericValue numeric_detail::apply_typmod(NumericValue value, std::int32_t typmod, Arena& arena) {
  if (is_nan(value)) return value;
  if (is_infinite(value)) throw_field_overflow(typmod, "cannot hold an infinite value");
  const int whole_digits = typmod_precision(typmod) - typmod_scale(typmod);
  const NumericValue rounded = numeric_round(value, typmod_scale(typmod), arena);
  if (has_more_digits_than(rounded, whole_digits + rounded.scale)) {
    const std::string limit = whole_digits == 0 ? "1" : fmt::format("10^{}", whole_digits);
    throw_field_overflow(typmod, "must round to an absolute value less than " + limit);
  }
  return rounded;
}

}  // namespace sluice
