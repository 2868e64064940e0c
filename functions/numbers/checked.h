#pragma once

#include <cmath>
#include <cstdint>

#include "core/scalar_text.h"
#include "core/type.h"

namespace sluice {

// The range checks and errors that the families of numbers share.

[[noreturn]] void throw_out_of_range(TypeId integer_type);
[[noreturn]] void throw_float_overflow();
[[noreturn]] void throw_float_underflow();

template <TypeId Id>
std::int64_t checked_integer(std::int64_t value, bool overflowed = false) {
  if (overflowed || !fits_integer(value, Id)) throw_out_of_range(Id);
  return value;
}

// A result may be infinite or zero only where its operands explain that.
inline double checked_float(double result, bool may_be_infinite, bool may_be_zero = true) {
  if (std::isinf(result) && !may_be_infinite) throw_float_overflow();
  if (result == 0 && !may_be_zero) throw_float_underflow();
  return result;
}

// Float is float or double: the precision in which the operation is carried out.
template <class Float>
double add_floats(double left, double right) {
  return checked_float(static_cast<Float>(left) + static_cast<Float>(right), std::isinf(left) || std::isinf(right));
}

double checked_percentile(double fraction);  // throws unless it is from 0 to 1

}  // namespace sluice
