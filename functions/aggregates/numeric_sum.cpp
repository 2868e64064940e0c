#include "functions/aggregates/numeric_sum.h"

#include <algorithm>
#include <utility>

#include "core/numeric/wide.h"

namespace sluice {
namespace {

bool can_shift(Int128 coefficient, int digits) {
  return digits <= kWideDigits && magnitude_of(coefficient) < kWidePowersOfTen[kWideDigits - digits];
}

Decimal decimal_of(Int128 coefficient, int scale) {
  Arena scratch;
  return {to_decimal(numeric_from_int128(coefficient, 0, scratch)).coefficient, scale};
}

std::size_t bytes_of(const Decimal& value) { return mpz_size(value.coefficient.get_mpz_t()) * sizeof(mp_limb_t); }

}  // namespace

void NumericAdder::add_square(NumericSum& sum, NumericValue value) {
  ++sum.count;
  if (is_small(value) && value.scale <= kWideDigits) {
    return add_wide(sum, Int128{value.coefficient} * value.coefficient, 2 * value.scale);
  }
  if (!is_finite(value)) return add_to_remainder(sum, {{}, numeric_nan()});
  const Decimal root = to_decimal(value);
  add_to_remainder(sum, {root * root});
}

void NumericAdder::merge(NumericSum& sum, const NumericSum& other, const NumericAdder& its_adder) {
  sum.count += other.count;
  add_wide(sum, other.coefficient, other.scale);
  if (other.remainder != 0) add_to_remainder(sum, its_adder.remainders_[other.remainder - 1]);
}

NumericValue NumericAdder::total(const NumericSum& sum, Arena& arena) const {
  if (sum.remainder == 0) return numeric_from_int128(sum.coefficient, sum.scale, arena);
  return has_finite_total(sum) ? to_numeric(unbounded_total(sum), arena) : remainders_[sum.remainder - 1].special;
}

Decimal NumericAdder::unbounded_total(const NumericSum& sum) const {
  const Decimal quick_part = decimal_of(sum.coefficient, sum.scale);
  return sum.remainder == 0 ? quick_part : quick_part + remainders_[sum.remainder - 1].finite;
}

void NumericAdder::add_any(NumericSum& sum, NumericValue value) {
  if (const std::optional<Int128> wide = wide_coefficient(value)) return add_wide(sum, *wide, value.scale);
  add_to_remainder(sum, is_finite(value) ? Remainder{to_decimal(value)} : Remainder{{}, value});
}

void NumericAdder::add_wide(NumericSum& sum, Int128 coefficient, int scale) {
  const int common = std::max<int>(scale, sum.scale);
  if (can_shift(sum.coefficient, common - sum.scale) && can_shift(coefficient, common - scale)) {
    sum.coefficient =
        sum.coefficient * kWidePowersOfTen[common - sum.scale] + coefficient * kWidePowersOfTen[common - scale];
    sum.scale = static_cast<std::int16_t>(common);
    return;
  }
  add_to_remainder(sum, {decimal_of(sum.coefficient, sum.scale) + decimal_of(coefficient, scale)});
  sum.coefficient = 0;
  sum.scale = static_cast<std::int16_t>(scale);
}

void NumericAdder::add_to_remainder(NumericSum& sum, const Remainder& more) {
  if (sum.remainder == 0) {
    charge_.set(charge_.bytes() + sizeof(Remainder));
    remainders_.emplace_back();
    sum.remainder = static_cast<std::uint32_t>(remainders_.size());
  }
  Remainder& remainder = remainders_[sum.remainder - 1];
  Decimal increased = remainder.finite + more.finite;
  charge_.set(charge_.bytes() + bytes_of(increased) - bytes_of(remainder.finite));
  Arena unused;
  remainder = {std::move(increased), numeric_add(remainder.special, more.special, unused)};
}

}  // namespace sluice
