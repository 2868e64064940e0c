#pragma once

#include <cstdint>
#include <vector>

#include "core/numeric/decimal.h"

namespace sluice {

// An exact running sum, all zero bits when empty.
struct NumericSum {
  Int128 coefficient;  // far enough from the limit that adding machine integers cannot overflow it
  std::int64_t count;
  std::uint32_t remainder;  // from 1: where the NumericAdder keeps what the coefficient does not hold
  std::int16_t scale;
};

// Adds to NumericSums, and owns their long or special parts.
class NumericAdder {
 public:
  void add(NumericSum& sum, NumericValue value) {
    ++sum.count;
    if (is_small(value) && value.scale == sum.scale) {
      sum.coefficient += value.coefficient;
    } else {
      add_any(sum, value);
    }
  }
  void add_square(NumericSum& sum, NumericValue value);
  void merge(NumericSum& sum, const NumericSum& other, const NumericAdder& its_adder);
  NumericValue total(const NumericSum& sum, Arena& arena) const;
  Decimal unbounded_total(const NumericSum& sum) const;  // of a finite sum, also past the limits of numeric
  bool has_finite_total(const NumericSum& sum) const {
    return sum.remainder == 0 || is_zero(remainders_[sum.remainder - 1].special);
  }

 private:
  struct Remainder {
    Decimal finite;
    NumericValue special = NumericValue::small(0);  // the sum of the NaNs and infinities
  };

  void add_any(NumericSum& sum, NumericValue value);
  void add_wide(NumericSum& sum, Int128 coefficient, int scale);
  void add_to_remainder(NumericSum& sum, const Remainder& more);

  std::vector<Remainder> remainders_;
  MemoryCharge charge_;
};

}  // namespace sluice
