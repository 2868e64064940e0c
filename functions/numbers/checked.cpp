#include "functions/numbers/checked.h"

namespace sluice {

void throw_out_of_range(TypeId integer_type) {
  throw SqlError(SqlState::NumericOutOfRange, "{} out of range", info_of(integer_type).sql_name);
}

void throw_float_overflow() { throw SqlError(SqlState::NumericOutOfRange, "value out of range: overflow"); }

void throw_float_underflow() { throw SqlError(SqlState::NumericOutOfRange, "value out of range: underflow"); }

double checked_percentile(double fraction) {
  if (fraction >= 0 && fraction <= 1) return fraction;
  throw SqlError(SqlState::NumericOutOfRange, "percentile value {:g} is not between 0 and 1", fraction);
}

}  // namespace sluice
