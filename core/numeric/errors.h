#pragma once

namespace sluice {

// The errors that integers, floats and numerics have in common.

[[noreturn]] void throw_division_by_zero();

// `sign` is negative, zero or positive as the argument is.
void check_square_root_argument(int sign);
void check_logarithm_argument(int sign);
void check_power_arguments(int base_sign, int exponent_sign, bool exponent_is_whole);

}  // namespace sluice
