#include "core/numeric/decimal.h"

#include <algorithm>

#include "core/error.h"
#include "core/numeric/wide.h"

namespace sluice {
namespace {

static_assert(std::is_same_v<mp_limb_t, std::uint64_t>);

mpz_class quotient_of(const mpz_class& dividend, const mpz_class& divisor, Rounding rounding) {
  mpz_class quotient;
  mpz_class remainder;
  mpz_tdiv_qr(quotient.get_mpz_t(), remainder.get_mpz_t(), dividend.get_mpz_t(), divisor.get_mpz_t());
  if (remainder == 0) return quotient;
  remainder *= 2;
  const bool negative = sgn(dividend) != sgn(divisor);
  if (rounds_away(rounding, negative, mpz_cmpabs(remainder.get_mpz_t(), divisor.get_mpz_t()) >= 0)) {
    quotient += negative ? -1 : 1;
  }
  return quotient;
}

bool has_too_many_digits(const Decimal& value) {
  const auto at_most = static_cast<std::int64_t>(mpz_sizeinbase(value.coefficient.get_mpz_t(), 10));
  if (at_most - value.scale <= kMaxNumericIntegerDigits) return false;
  return value.coefficient != 0 && digit_count(value.coefficient) - value.scale > kMaxNumericIntegerDigits;
}

// For a coefficient of `digits` digits: its first group's weight, and how many digits lie beyond that group.
std::pair<int, int> locate_leading_group(int digits, int scale) {
  const int weight = (digits - scale - 1) >> 2;
  return {weight, weight * 4 + scale};
}

}  // namespace

void throw_numeric_overflow() { throw SqlError(SqlState::NumericOutOfRange, "value overflows numeric format"); }

Decimal to_decimal(NumericValue value) {
  if (is_small(value)) return {value.coefficient, value.scale};
  Decimal decimal{0, value.scale};
  const auto limbs = static_cast<mp_size_t>(value.limb_count);
  std::copy_n(value.limbs, limbs, mpz_limbs_write(decimal.coefficient.get_mpz_t(), limbs));
  mpz_limbs_finish(decimal.coefficient.get_mpz_t(), value.negative ? -limbs : limbs);
  return decimal;
}

NumericValue to_numeric(const Decimal& value, Arena& arena) {
  if (value.scale > kMaxNumericScale || has_too_many_digits(value)) throw_numeric_overflow();
  if (value.scale < 0) return to_numeric(rescaled(value, 0), arena);
  if (value.coefficient.fits_slong_p()) return NumericValue::small(value.coefficient.get_si(), value.scale);
  NumericValue big = NumericValue::small(0, value.scale);
  big.kind = NumericValue::Kind::Big;
  big.negative = value.coefficient < 0;
  big.limb_count = static_cast<std::uint32_t>(mpz_size(value.coefficient.get_mpz_t()));
  big.limbs = mpz_limbs_read(value.coefficient.get_mpz_t());
  return copy_into(arena, Physical::Numeric, Datum::of(big)).as<NumericValue>();
}

mpz_class power_of_ten(int exponent) {
  mpz_class power;
  mpz_ui_pow_ui(power.get_mpz_t(), 10, static_cast<unsigned>(exponent));
  return power;
}

int digit_count(const mpz_class& value) {
  const auto at_most = static_cast<int>(mpz_sizeinbase(value.get_mpz_t(), 10));
  return mpz_cmpabs(value.get_mpz_t(), power_of_ten(at_most - 1).get_mpz_t()) < 0 ? at_most - 1 : at_most;
}

Decimal rescaled(const Decimal& value, int scale, Rounding rounding) {
  if (scale == value.scale || value.coefficient == 0) return {value.coefficient, scale};
  if (scale > value.scale) return {value.coefficient * power_of_ten(scale - value.scale), scale};
  // Any divisor far above the coefficient gives the same result.
  const int enough = static_cast<int>(mpz_sizeinbase(value.coefficient.get_mpz_t(), 10)) + 1;
  return {quotient_of(value.coefficient, power_of_ten(std::min(value.scale - scale, enough)), rounding), scale};
}

Decimal operator+(const Decimal& left, const Decimal& right) {
  if (left.scale < right.scale) return right + left;
  return {left.coefficient + rescaled(right, left.scale).coefficient, left.scale};
}

Decimal operator-(const Decimal& left, const Decimal& right) { return left + Decimal{-right.coefficient, right.scale}; }

Decimal operator*(const Decimal& left, const Decimal& right) {
  return {left.coefficient * right.coefficient, left.scale + right.scale};
}

Decimal divide(const Decimal& left, const Decimal& right, int scale, Rounding rounding) {
  const int shift = scale + right.scale - left.scale;
  if (shift >= 0) return {quotient_of(left.coefficient * power_of_ten(shift), right.coefficient, rounding), scale};
  return {quotient_of(left.coefficient, right.coefficient * power_of_ten(-shift), rounding), scale};
}

int compare(const Decimal& left, const Decimal& right) { return sgn((left - right).coefficient); }

LeadingGroup leading_group(NumericValue value) {
  if (is_zero(value)) return {};
  if (const auto wide = wide_coefficient(value)) {
    const Int128 magnitude = magnitude_of(*wide);
    const auto* above = std::upper_bound(kWidePowersOfTen.begin(), kWidePowersOfTen.end(), magnitude);
    const auto [weight, beyond] = locate_leading_group(static_cast<int>(above - kWidePowersOfTen.begin()), value.scale);
    const Int128 group = beyond >= 0 ? magnitude / kWidePowersOfTen[beyond] : magnitude * kWidePowersOfTen[-beyond];
    return {weight, static_cast<int>(group)};
  }
  const Decimal decimal = to_decimal(value);
  const int weight = locate_leading_group(digit_count(decimal.coefficient), value.scale).first;
  const Decimal group = rescaled(decimal, -4 * weight, Rounding::TowardZero);
  return {weight, std::abs(static_cast<int>(group.coefficient.get_si()))};
}

int division_scale(NumericValue dividend, NumericValue divisor) {
  const LeadingGroup above = leading_group(dividend);
  const LeadingGroup below = leading_group(divisor);
  const int weight = above.weight - below.weight - (above.value <= below.value ? 1 : 0);
  return std::min(std::max<int>({kMinSignificantDigits - 4 * weight, dividend.scale, divisor.scale}), kMaxChosenScale);
}

}  // namespace sluice
