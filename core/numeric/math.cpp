#include "core/numeric/math.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <numbers>

#include "core/error.h"
#include "core/numeric/approximation.h"
#include "core/numeric/decimal.h"
#include "core/numeric/errors.h"

namespace sluice {
namespace {

constexpr int kGuardDigits = 20;
constexpr int kSpareDigits = 8;            // what PostgreSQL computes beyond the digits it shows
constexpr int kMostFactors = 4;            // of a power that is simply multiplied out
constexpr double kLargestExponent = 6000;  // of e, in either direction

NumericValue whole(std::int64_t value) { return NumericValue::small(value); }

// Sixteen significant digits for a result near 10^magnitude, and no fewer decimals than an operand has.
int choose_scale(int magnitude, std::initializer_list<NumericValue> operands) {
  int scale = kMinSignificantDigits - magnitude;
  for (const NumericValue operand : operands) scale = std::max<int>(scale, operand.scale);
  return std::min(scale, kMaxChosenScale);
}

// Of the absolute value, which may be far beyond the range of a double.
double approximate_log10(const Decimal& value) {
  mp_exp_t exponent = 0;
  const double fraction = mpz_get_d_2exp(&exponent, value.coefficient.get_mpz_t());
  return std::log10(std::abs(fraction)) + static_cast<double>(exponent) * std::log10(2.0) - value.scale;
}

// Infinite or zero beyond the range of a double.
double nearest_double(const Decimal& value) {
  return std::strtod(fmt::format("{}e{}", value.coefficient.get_str(), -value.scale).c_str(), nullptr);
}

// The position of the first digit of e^exponent.
int magnitude_of_exp(double exponent) {
  constexpr double kLog10OfE = 0.434294481903252;  // to as many digits as PostgreSQL has, which decides edge cases
  return static_cast<int>(std::clamp(exponent, -kLargestExponent, kLargestExponent) * kLog10OfE);
}

// The position of the first digit of ln(value), estimated from as few digits as PostgreSQL looks at.
int magnitude_of_ln(NumericValue value) {
  if (const std::optional<int> plain = plain_magnitude_of_ln(value)) return *plain;
  const Decimal decimal = to_decimal(value);
  if (compare(decimal, {9, 1}) >= 0 && compare(decimal, {11, 1}) <= 0) {
    const Decimal distance = decimal - Decimal{1};
    return distance.coefficient == 0 ? 0 : digit_count(distance.coefficient) - distance.scale - 1;
  }
  const Decimal two_groups = rescaled(decimal, 4 - 4 * leading_group(value).weight, Rounding::TowardZero);
  return static_cast<int>(std::log10(std::abs(approximate_log10(two_groups) * std::numbers::ln10)));
}

// Halves the argument until the series is short, and squares the sum as often. It keeps as many digits on the way as
// PostgreSQL does, and so rounds alike where the result is very near a tie.
Decimal exp_to_scale(const Decimal& exponent, int scale) {
  const double size = nearest_double(exponent);
  if (size >= kLargestExponent) throw_numeric_overflow();
  if (size <= -kLargestExponent) return {0, scale};
  int halvings = 0;
  while (std::ldexp(std::abs(size), -halvings) > 0.01) ++halvings;
  const Decimal small = divide(exponent, {1 << halvings}, exponent.scale + halvings);
  const int lost = static_cast<int>(halvings * std::log10(2.0));
  const int digits = std::max(1 + magnitude_of_exp(size) + scale + lost, 0) + kSpareDigits;
  Decimal sum{1};
  Decimal term = small;
  for (int index = 2; term.coefficient != 0; ++index) {
    sum = sum + term;
    term = divide(rescaled(term * small, digits - 1), {index}, digits - 1);
  }
  for (; halvings > 0; --halvings) {
    const int weight = (digit_count(sum.coefficient) - sum.scale - 1) >> 2;
    sum = rescaled(sum * sum, std::max(digits - 8 * weight, 0));
  }
  return rescaled(sum, scale);
}

// Logarithms are summed in binary fixed point: an integer that stands for itself over 2^bits.
mp_bitcnt_t bits_for(int digits) { return static_cast<mp_bitcnt_t>(std::max(digits, 0) + kGuardDigits) * 10 / 3; }

mpz_class fixed_quotient(const Decimal& dividend, const Decimal& divisor, mp_bitcnt_t bits) {
  return divide({dividend.coefficient << bits, dividend.scale}, divisor, 0).coefficient;
}

Decimal from_fixed(const mpz_class& value, mp_bitcnt_t bits, int scale) {
  return divide({value}, {mpz_class(1) << bits}, scale);
}

// Takes square roots until x is near 1, where ln x = 2 (z + z^3/3 + z^5/5 + ...) with z = (x - 1) / (x + 1).
Decimal ln_to_scale(const Decimal& value, int scale) {
  const bool is_fraction = compare(value, {1}) < 0;
  const auto closeness = static_cast<mp_bitcnt_t>(std::sqrt(std::max(scale, 4)) / 2);
  const mp_bitcnt_t bits = bits_for(scale + 10) + closeness;
  const mpz_class one = mpz_class(1) << bits;
  const mpz_class near_one = one + (one >> closeness);
  mpz_class root = is_fraction ? fixed_quotient({1}, value, bits) : fixed_quotient(value, {1}, bits);
  mp_bitcnt_t roots = 0;
  for (; root > near_one; ++roots) root = sqrt(root << bits);
  mpz_class odd_power = ((root - one) << bits) / (root + one);
  const mpz_class square = odd_power * odd_power >> bits;
  mpz_class sum;
  mpz_class term;
  for (unsigned index = 1; odd_power != 0; index += 2) {
    term = odd_power / index;
    sum += term;
    odd_power *= square;
    odd_power >>= bits;
  }
  if (is_fraction) sum = -sum;
  return from_fixed(sum, bits - roots - 1, std::max(scale, 0));
}

Decimal with_significant_digits(const Decimal& value, int digits) {
  const int excess = static_cast<int>(mpz_sizeinbase(value.coefficient.get_mpz_t(), 10)) - digits;
  return excess > 0 ? rescaled(value, value.scale - excess) : value;
}

Decimal whole_power(Decimal base, std::int64_t exponent, int scale) {
  if (exponent == 0) return rescaled({1}, scale);
  if (base.coefficient == 0) return {0, scale};
  const double magnitude = approximate_log10(base) * static_cast<double>(exponent);
  if (magnitude > kMaxNumericIntegerDigits + 1) throw_numeric_overflow();
  if (magnitude < -scale - 2) return {0, scale};
  const int digits = static_cast<int>(magnitude) + scale + 2 * kGuardDigits;
  Decimal product{1};
  for (std::int64_t rest = std::abs(exponent); rest > 0; rest /= 2) {
    if (rest % 2 != 0) product = with_significant_digits(product * base, digits);
    if (rest > 1) base = with_significant_digits(base * base, digits);
  }
  return exponent > 0 ? rescaled(product, scale) : divide({1}, product, scale);
}

// Of a positive base.
Decimal general_power(NumericValue base, NumericValue exponent) {
  const int ln_magnitude = magnitude_of_ln(base);
  const auto logarithm = [&](int digits) {
    const int scale = std::max(digits + kSpareDigits - ln_magnitude, 0);
    return rescaled(ln_to_scale(to_decimal(base), scale) * to_decimal(exponent), scale);
  };
  const int magnitude = magnitude_of_exp(nearest_double(logarithm(0)));
  const int scale = choose_scale(magnitude, {base, exponent});
  return exp_to_scale(logarithm(std::max(scale + magnitude, 0)), scale);
}

// PostgreSQL chooses the scale by a rough logarithm, so that one near a whole number of digits decides nothing here.
std::optional<NumericValue> estimated_power(NumericValue base, NumericValue exponent) {
  const std::optional<Approximation> size = Approximation::of(base);
  const std::optional<Approximation> times = Approximation::of(exponent);
  if (!size || !times) return std::nullopt;
  const Approximation logarithm = size->ln() * *times;
  const auto rough = static_cast<double>(logarithm.value);
  const double doubt = 1e-5 * (1 + std::abs(static_cast<double>(times->value)));
  if (magnitude_of_exp(rough - doubt) != magnitude_of_exp(rough + doubt)) return std::nullopt;
  return logarithm.exp().rounded(choose_scale(magnitude_of_exp(rough), {base, exponent}));
}

bool is_whole(NumericValue value, Arena& arena) { return numeric_trim_scale(value, arena).scale == 0; }

bool is_odd(NumericValue value, Arena& arena) {
  return is_finite(value) && !is_zero(numeric_modulo(value, whole(2), arena));
}

// When an operand is infinite.
NumericValue limit_of_power(NumericValue base, NumericValue exponent, Arena& arena) {
  const int growth = numeric_compare(numeric_abs(base, arena), whole(1)) * numeric_sign(exponent);
  if (growth <= 0) return whole(growth == 0 ? 1 : 0);
  return numeric_infinity(numeric_sign(base) < 0 && is_odd(exponent, arena) ? -1 : 1);
}

template <class Operation>
NumericValue on_common_scale(NumericValue left, NumericValue right, Arena& arena, Operation operation) {
  if (!is_finite(left) || !is_finite(right)) return numeric_nan();
  Decimal result{0, std::max(left.scale, right.scale)};
  operation(result.coefficient.get_mpz_t(), rescaled(to_decimal(left), result.scale).coefficient.get_mpz_t(),
            rescaled(to_decimal(right), result.scale).coefficient.get_mpz_t());
  return to_numeric(result, arena);
}

}  // namespace

NumericValue numeric_sqrt_to_scale(NumericValue value, int scale, Arena& arena) {
  if (const std::optional<NumericValue> root = small_square_root(value, scale)) return *root;
  const Decimal square = rescaled(to_decimal(value), 2 * (scale + 1), Rounding::TowardZero);
  return to_numeric(rescaled({sqrt(square.coefficient), scale + 1}, scale), arena);
}

NumericValue numeric_sqrt(NumericValue value, Arena& arena) {
  check_square_root_argument(numeric_sign(value));
  if (!is_finite(value)) return value;
  return numeric_sqrt_to_scale(value, choose_scale(2 * leading_group(value).weight + 1, {value}), arena);
}

NumericValue numeric_exp(NumericValue value, Arena& arena) {
  if (!is_finite(value)) return numeric_sign(value) < 0 ? whole(0) : value;
  if (const std::optional<Approximation> near = Approximation::of(value)) {
    const int scale = choose_scale(magnitude_of_exp(static_cast<double>(near->value)), {value});
    if (const std::optional<NumericValue> result = near->exp().rounded(scale)) return *result;
  }
  const Decimal exponent = to_decimal(value);
  return to_numeric(exp_to_scale(exponent, choose_scale(magnitude_of_exp(nearest_double(exponent)), {value})), arena);
}

NumericValue numeric_ln(NumericValue value, Arena& arena) {
  if (!is_nan(value)) check_logarithm_argument(numeric_sign(value));
  if (!is_finite(value)) return value;
  const int scale = choose_scale(magnitude_of_ln(value), {value});
  const std::optional<Approximation> near = Approximation::of(value);
  const std::optional<NumericValue> result = near ? near->ln().rounded(scale) : std::nullopt;
  return result ? *result : to_numeric(ln_to_scale(to_decimal(value), scale), arena);
}

NumericValue numeric_log(NumericValue base, NumericValue value, Arena& arena) {
  if (is_nan(base) || is_nan(value)) return numeric_nan();
  check_logarithm_argument(numeric_sign(base));
  check_logarithm_argument(numeric_sign(value));
  if (is_infinite(base)) return is_infinite(value) ? numeric_nan() : whole(0);
  if (is_infinite(value)) return value;
  if (numeric_compare(base, whole(1)) == 0) throw_division_by_zero();
  const int above = magnitude_of_ln(value);
  const int below = magnitude_of_ln(base);
  const int scale = choose_scale(above - below, {base, value});
  if (const auto top = Approximation::of(value), bottom = Approximation::of(base); top && bottom) {
    if (const std::optional<NumericValue> result = (top->ln() / bottom->ln()).rounded(scale)) return *result;
  }
  const int digits = std::max(scale + above - below, 0) + kGuardDigits;
  return to_numeric(
      divide(ln_to_scale(to_decimal(value), digits - above), ln_to_scale(to_decimal(base), digits - below), scale),
      arena);
}

NumericValue numeric_power(NumericValue base, NumericValue exponent, Arena& arena) {
  if (is_nan(base) || is_nan(exponent)) {
    return is_zero(exponent) || numeric_compare(base, whole(1)) == 0 ? whole(1) : numeric_nan();
  }
  const bool has_whole_exponent = is_whole(exponent, arena);
  check_power_arguments(numeric_sign(base), numeric_sign(exponent), has_whole_exponent);
  if (is_infinite(base) || is_infinite(exponent)) return limit_of_power(base, exponent, arena);
  const std::optional<std::int64_t> count = numeric_to_int64(exponent);
  if (has_whole_exponent && count && *count == static_cast<std::int32_t>(*count)) {
    if (*count > 0 && *count <= kMostFactors && is_small(base) && base.scale <= kMinSignificantDigits) {
      NumericValue product = base;
      for (std::int64_t factors = 1; factors < *count; ++factors) product = numeric_multiply(product, base, arena);
      return numeric_round(product, kMinSignificantDigits, arena);
    }
    return to_numeric(whole_power(to_decimal(base), *count, choose_scale(0, {base})), arena);
  }
  if (is_zero(base)) return NumericValue::small(0, kMinSignificantDigits);
  const NumericValue size = numeric_abs(base, arena);
  const std::optional<NumericValue> estimated = estimated_power(size, exponent);
  const NumericValue power = estimated ? *estimated : to_numeric(general_power(size, exponent), arena);
  return numeric_sign(base) < 0 && is_odd(exponent, arena) ? numeric_negate(power, arena) : power;
}

NumericValue numeric_gcd(NumericValue left, NumericValue right, Arena& arena) {
  return on_common_scale(left, right, arena, mpz_gcd);
}

NumericValue numeric_lcm(NumericValue left, NumericValue right, Arena& arena) {
  return on_common_scale(left, right, arena, mpz_lcm);
}

NumericValue numeric_factorial(std::int64_t value, Arena& arena) {
  constexpr std::int64_t kLargestThatFits = 32177;
  if (value < 0) throw SqlError(SqlState::NumericOutOfRange, "factorial of a negative number is undefined");
  if (value > kLargestThatFits) throw_numeric_overflow();
  return to_numeric({mpz_class::factorial(value)}, arena);
}

}  // namespace sluice
