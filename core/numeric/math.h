#pragma once

#include "core/numeric/numeric.h"

namespace sluice {

// Each result has the scale that PostgreSQL 15 chooses for it.

NumericValue numeric_sqrt(NumericValue value, Arena& arena);
NumericValue numeric_exp(NumericValue value, Arena& arena);
NumericValue numeric_ln(NumericValue value, Arena& arena);
NumericValue numeric_log(NumericValue base, NumericValue value, Arena& arena);
NumericValue numeric_power(NumericValue base, NumericValue exponent, Arena& arena);
NumericValue numeric_gcd(NumericValue left, NumericValue right, Arena& arena);
NumericValue numeric_lcm(NumericValue left, NumericValue right, Arena& arena);
NumericValue numeric_factorial(std::int64_t value, Arena& arena);

// Of a value that is finite and not negative.
NumericValue numeric_sqrt_to_scale(NumericValue value, int scale, Arena& arena);

}  // namespace sluice
