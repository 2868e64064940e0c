#include <algorithm>
#include <cmath>
#include <limits>

#include "core/array.h"
#include "core/compare.h"
#include "core/numeric/numeric.h"
#include "functions/kernel/prepared.h"
#include "functions/kernel/vectorise.h"
#include "functions/numbers/checked.h"
#include "functions/numbers/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;

// Direction is 1 for the greatest and -1 for the least.
template <int Direction>
Vector extreme_argument(const KernelCall& call) {
  const Ordering& ordering = ordering_for(call.result_type);
  Vector result(call.result_type, call.rows);
  for (const Vector& argument : call.arguments) result.keep_alive(argument);
  for (std::size_t row = 0; row < call.rows; ++row) {
    std::optional<Datum> best;
    for (const Vector& argument : call.arguments) {
      if (argument.is_null(row)) continue;
      const Datum value = argument.datum(row);
      if (!best || Direction * ordering.compare(value, *best, call.result_type) > 0) best = value;
    }
    best ? result.set(row, *best) : result.set_null(row);
  }
  return result;
}

template <bool Nulls>
Vector count_arguments(const KernelCall& call) {
  Vector result(call.result_type, call.rows);
  for (const Vector& argument : call.arguments) {
    for (std::size_t row = 0; row < call.rows; ++row) {
      result.values<int64_t>()[row] += argument.is_null(row) == Nulls ? 1 : 0;
    }
  }
  return result;
}

void check_buckets(int64_t count, bool has_nan, bool has_infinite_bound, bool has_equal_bounds) {
  const auto refuse_if = [](bool wrong, std::string_view message) {
    if (wrong) throw SqlError(SqlState::InvalidWidthBucketArgument, "{}", message);
  };
  refuse_if(count <= 0, "count must be greater than zero");
  refuse_if(has_nan, "operand, lower bound, and upper bound cannot be NaN");
  refuse_if(has_infinite_bound, "lower and upper bounds must be finite");
  refuse_if(has_equal_bounds, "lower bound cannot equal upper bound");
}

int64_t float_bucket(double value, double first, double last, int64_t count) {
  check_buckets(count, std::isnan(value) || std::isnan(first) || std::isnan(last),
                std::isinf(first) || std::isinf(last), first == last);
  if (first > last) return float_bucket(-value, -first, -last, count);
  if (value < first) return 0;
  if (value >= last) return checked_integer<TypeId::Int4>(count + 1);
  const double bucket = static_cast<double>(count) * (value - first) / (last - first) + 1;
  // PostgreSQL 15 converts an overflowed quotient unchecked, which gives the least integer.
  return bucket < 0x1p31 ? static_cast<int64_t>(bucket) : std::numeric_limits<std::int32_t>::min();
}

int64_t numeric_bucket(NumericValue value, NumericValue first, NumericValue last, int64_t count) {
  const int direction = numeric_compare(last, first);
  check_buckets(count, is_nan(value) || is_nan(first) || is_nan(last), is_infinite(first) || is_infinite(last),
                direction == 0);
  if (direction * numeric_compare(value, first) < 0) return 0;
  if (direction * numeric_compare(value, last) >= 0) return checked_integer<TypeId::Int4>(count + 1);
  Arena arena;
  const NumericValue stretched =
      numeric_multiply(numeric_subtract(value, first, arena), NumericValue::small(count), arena);
  const NumericValue below = numeric_divide(stretched, numeric_subtract(last, first, arena), arena);
  return checked_integer<TypeId::Int4>(numeric_round(below, 0, arena, Rounding::Down).coefficient + 1);
}

ArrayView checked_thresholds(std::string_view bytes, Type type) {
  const ArrayView thresholds(bytes, type);
  if (thresholds.rank() > 1) throw SqlError(SqlState::ArraySubscriptError, "thresholds must be one-dimensional array");
  Arena scratch;
  for (std::size_t index = 0; index < thresholds.size(); ++index) {
    if (!thresholds.at(index, scratch)) {
      throw SqlError(SqlState::NullValueNotAllowed, "thresholds array must not contain NULLs");
    }
  }
  return thresholds;
}

int64_t listed_bucket(Datum value, Type type, const ArrayView& thresholds) {
  Arena scratch;
  const Ordering& ordering = ordering_for(type);
  std::size_t low = 0;
  for (std::size_t high = thresholds.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (ordering.compare(value, *thresholds.at(middle, scratch), type) < 0) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return static_cast<int64_t>(low);
}

Vector listed_buckets(const KernelCall& call) {
  const Vector& values = call.arguments[0];
  return map_prepared(
      call, 1, [&](std::string_view bytes) { return checked_thresholds(bytes, values.type()); },
      [&](const ArrayView& thresholds, std::size_t row, Arena&) {
        return listed_bucket(values.datum(row), values.type(), thresholds);
      });
}

constexpr unsigned kOverAllArguments = Variadic | SeesNulls | NeverFails;

constexpr Function kFunctions[] = {
    {"greatest", {AnyCompatible}, AnyCompatible, Immutable, extreme_argument<1>, kOverAllArguments | Internal},
    {"least", {AnyCompatible}, AnyCompatible, Immutable, extreme_argument<-1>, kOverAllArguments | Internal},
    {"num_nulls", {Any}, Int4, Immutable, count_arguments<true>, kOverAllArguments},
    {"num_nonnulls", {Any}, Int4, Immutable, count_arguments<false>, kOverAllArguments},
    {"width_bucket", {Float8, Float8, Float8, Int4}, Int4, Immutable, vectorise<float_bucket>},
    {"width_bucket", {Numeric, Numeric, Numeric, Int4}, Int4, Immutable, vectorise<numeric_bucket>},
    {"width_bucket", {AnyCompatible, AnyCompatibleArray}, Int4, Immutable, listed_buckets},
};

}  // namespace

Family comparison_family() { return {"Comparisons and buckets", kFunctions}; }

}  // namespace sluice
