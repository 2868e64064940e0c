#include "core/numeric/errors.h"

#include "core/error.h"

namespace sluice {

void throw_division_by_zero() { throw SqlError(SqlState::DivisionByZero, "division by zero"); }

void check_square_root_argument(int sign) {
  if (sign < 0) throw SqlError(SqlState::InvalidPowerArgument, "cannot take square root of a negative number");
}

void check_logarithm_argument(int sign) {
  if (sign > 0) return;
  throw SqlError(SqlState::InvalidLogarithmArgument, "cannot take logarithm of {}",
                 sign == 0 ? "zero" : "a negative number");
}

void check_power_arguments(int base_sign, int exponent_sign, bool exponent_is_whole) {
  if (base_sign == 0 && exponent_sign < 0) {
    throw SqlError(SqlState::InvalidPowerArgument, "zero raised to a negative power is undefined");
  }
  if (base_sign < 0 && !exponent_is_whole) {
    throw SqlError(SqlState::InvalidPowerArgument,
                   "a negative number raised to a non-integer power yields a complex result");
  }
}

}  // namespace sluice
