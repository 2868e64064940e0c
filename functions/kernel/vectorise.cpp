#include "functions/kernel/vectorise.h"

namespace sluice {

Vector first_argument(const KernelCall& call) { return call.arguments[0].retyped(call.result_type); }

Vector strict_result(const KernelCall& call) {
  Vector result(call.result_type, call.rows);
  const bool may_point_into_arguments = call.result_type.physical() > Physical::Float;
  for (const Vector& argument : call.arguments) {
    if (may_point_into_arguments) result.keep_alive(argument);
    if (!argument.may_have_nulls()) continue;
    for (std::size_t row = 0; row < call.rows; ++row) {
      if (argument.is_null(row)) result.set_null(row);
    }
  }
  return result;
}

}  // namespace sluice
