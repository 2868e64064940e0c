#include "core/error.h"
#include "core/numeric/numeric.h"
#include "functions/numbers/families.h"

namespace sluice {
namespace {

using namespace types;

[[noreturn]] void throw_zero_step() { throw SqlError(SqlState::InvalidParameterValue, "step size cannot equal zero"); }

bool integer_series(const KernelCall& call, std::size_t row, std::uint64_t produced, std::span<VectorBuilder> out) {
  const Int128 stop = call.arguments[1].get<std::int64_t>(row);
  const Int128 step = call.arguments.size() > 2 ? call.arguments[2].get<std::int64_t>(row) : 1;
  if (step == 0) throw_zero_step();
  Int128 next = call.arguments[0].get<std::int64_t>(row) + step * produced;
  for (std::size_t count = 0; step > 0 ? next <= stop : next >= stop; ++count, next += step) {
    if (count == kBatchRows) return true;
    out[0].append_stored(Datum::of(static_cast<std::int64_t>(next)));
  }
  return false;
}

NumericValue finite_argument(const KernelCall& call, std::size_t index, std::size_t row, std::string_view role) {
  if (index >= call.arguments.size()) return NumericValue::small(1);
  const auto value = call.arguments[index].get<NumericValue>(row);
  if (is_finite(value)) return value;
  throw SqlError(SqlState::InvalidParameterValue, "{} cannot be {}", role, is_nan(value) ? "NaN" : "infinity");
}

bool numeric_series(const KernelCall& call, std::size_t row, std::uint64_t produced, std::span<VectorBuilder> out) {
  NumericValue next = finite_argument(call, 0, row, "start value");
  const NumericValue stop = finite_argument(call, 1, row, "stop value");
  const NumericValue step = finite_argument(call, 2, row, "step size");
  if (is_zero(step)) throw_zero_step();
  Arena scratch;
  if (produced > 0) {
    next = numeric_add(next, numeric_multiply(step, numeric_from_int128(produced, 0, scratch), scratch), scratch);
  }
  for (std::size_t count = 0; numeric_compare(next, stop) != numeric_sign(step); ++count) {
    if (count == kBatchRows) return true;
    out[0].append(Datum::of(next));
    try {
      next = numeric_add(next, step, scratch);
    } catch (const SqlError& error) {
      if (error.state() != SqlState::NumericOutOfRange) throw;
      break;  // what is past all numbers is past the last one
    }
  }
  return false;
}

constexpr Function kFunctions[] = {
    {"generate_series", {Int4, Int4}, Int4, Immutable, integer_series, NeverFails},
    {"generate_series", {Int4, Int4, Int4}, Int4, Immutable, integer_series},
    {"generate_series", {Int8, Int8}, Int8, Immutable, integer_series, NeverFails},
    {"generate_series", {Int8, Int8, Int8}, Int8, Immutable, integer_series},
    {"generate_series", {Numeric, Numeric}, Numeric, Immutable, numeric_series},
    {"generate_series", {Numeric, Numeric, Numeric}, Numeric, Immutable, numeric_series},
};

}  // namespace

Family series_family() { return {"Series of numbers", kFunctions}; }

}  // namespace sluice
