#pragma once

#include <gmpxx.h>

#include "core/numeric/numeric.h"

namespace sluice {

// coefficient / 10^scale with any number of digits: the working form of a finite numeric. The scale may be negative.
struct Decimal {
  mpz_class coefficient;
  int scale = 0;
};

Decimal to_decimal(NumericValue value);
NumericValue to_numeric(const Decimal& value, Arena& arena);  // throws past numeric's limits
[[noreturn]] void throw_numeric_overflow();

mpz_class power_of_ten(int exponent);
int digit_count(const mpz_class& value);  // 0 for zero
Decimal rescaled(const Decimal& value, int scale, Rounding rounding = Rounding::HalfAwayFromZero);

Decimal operator+(const Decimal& left, const Decimal& right);
Decimal operator-(const Decimal& left, const Decimal& right);
Decimal operator*(const Decimal& left, const Decimal& right);
Decimal divide(const Decimal& left, const Decimal& right, int scale, Rounding rounding = Rounding::HalfAwayFromZero);
int compare(const Decimal& left, const Decimal& right);

// PostgreSQL keeps digits in groups of four, and chooses the scales of inexact results by the first group.
struct LeadingGroup {
  int weight = 0;  // the group counts 10000^weight
  int value = 0;
};
LeadingGroup leading_group(NumericValue value);
int division_scale(NumericValue dividend, NumericValue divisor);

inline constexpr int kMinSignificantDigits = 16;
inline constexpr int kMaxChosenScale = 1000;

}  // namespace sluice
