#include "functions/aggregates/numeric_sum.h"

#include <algorithm>

#include "core/numeric/wide.h"

namespace sluice {
namespace {

bool can_shift(Int128 coefficient, int digits) {
  return digits <= kWideDigits && magnitude_of(coefficient) < kWidePowersOfTen[kWideDigits - digits];
}

std::size_t limb_bytes(NumericValue value) { return value.limb_count * sizeof(std::uint64_t); }

}  // namespace

void NumericAdder::add_square(NumericSum& sum, NumericValue value) {
  ++sum.count;
  if (is_small(value) && value.scale <= kWideDigits) {
    return add_wide(sum, Int128{value.coefficient} * value.coefficient, 2 * value.scale);
  }
  Arena scratch;
  add_any(sum, numeric_multiply(value, value, scratch));
}

void NumericAdder::merge(NumericSum& sum, const NumericSum& other, const NumericAdder& its_adder) {
  sum.count += other.count;
  add_wide(sum, other.coefficient, other.scale);
  if (other.remainder != 0) add_to_remainder(sum, its_adder.remainders_[other.remainder - 1].as<NumericValue>());
}

NumericValue NumericAdder::total(const NumericSum& sum, Arena& arena) const {
  const NumericValue quick_part = numeric_from_int128(sum.coefficient, sum.scale, arena);
  if (sum.remainder == 0) return quick_part;
  return numeric_add(quick_part, remainders_[sum.remainder - 1].as<NumericValue>(), arena);
}

void NumericAdder::add_any(NumericSum& sum, NumericValue value) {
  const std::optional<Int128> wide = wide_coefficient(value);
  wide ? add_wide(sum, *wide, value.scale) : add_to_remainder(sum, value);
}

void NumericAdder::add_wide(NumericSum& sum, Int128 coefficient, int scale) {
  const int common = std::max<int>(scale, sum.scale);
  if (can_shift(sum.coefficient, common - sum.scale) && can_shift(coefficient, common - scale)) {
    sum.coefficient =
        sum.coefficient * kWidePowersOfTen[common - sum.scale] + coefficient * kWidePowersOfTen[common - scale];
    sum.scale = static_cast<std::int16_t>(common);
    return;
  }
  Arena scratch;
  add_to_remainder(sum, numeric_add(numeric_from_int128(sum.coefficient, sum.scale, scratch),
                                    numeric_from_int128(coefficient, scale, scratch), scratch));
  sum.coefficient = 0;
  sum.scale = static_cast<std::int16_t>(scale);
}

void NumericAdder::add_to_remainder(NumericSum& sum, NumericValue value) {
  if (sum.remainder == 0) {
    charge_.set(charge_.bytes() + sizeof(Value));
    remainders_.emplace_back(types::Numeric, Datum());
    sum.remainder = static_cast<std::uint32_t>(remainders_.size());
  }
  Value& remainder = remainders_[sum.remainder - 1];
  Arena scratch;
  const NumericValue increased = numeric_add(remainder.as<NumericValue>(), value, scratch);
  charge_.set(charge_.bytes() + limb_bytes(increased) - limb_bytes(remainder.as<NumericValue>()));
  remainder = Value(types::Numeric, Datum::of(increased));
}

}  // namespace sluice
