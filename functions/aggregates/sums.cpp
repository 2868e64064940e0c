#include <functional>

#include "functions/aggregates/families.h"
#include "functions/aggregates/fold.h"
#include "functions/aggregates/numeric_sum.h"
#include "functions/numbers/checked.h"
#include "functions/time/arithmetic.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;

int64_t add_bigints(int64_t left, int64_t right) {
  int64_t sum = 0;
  if (__builtin_add_overflow(left, right, &sum)) throw_out_of_range(TypeId::Int8);
  return sum;
}

// Counts rows, or with an argument adds up counts.
template <std::size_t Arguments>
struct Count {
  using Input = int64_t;
  using State = int64_t;
  static constexpr std::size_t kArguments = Arguments;

  static void add(State& count, int64_t rows = 1) { count += rows; }
  static void merge(State& count, State later, const Count& /*its_fold*/) { count += later; }
  static std::optional<int64_t> result(State count, Arena& /*arena*/) { return count; }
};

enum class Total : std::uint8_t { Sum, Mean };

template <Total Kind>
NumericValue sum_or_mean(NumericValue sum, int64_t count, Arena& arena) {
  return Kind == Total::Sum ? sum : numeric_divide(sum, NumericValue::small(count), arena);
}

template <Total Kind>
struct IntegerTotal {
  using Input = int64_t;
  static constexpr std::size_t kArguments = 1;
  struct State {
    Int128 sum;
    int64_t count;
  };

  static void add(State& state, int64_t value) { state = {state.sum + value, state.count + 1}; }
  static void merge(State& state, const State& later, const IntegerTotal& /*its_fold*/) {
    state = {state.sum + later.sum, state.count + later.count};
  }
  static std::optional<NumericValue> result(const State& state, Arena& arena) {
    if (state.count == 0) return std::nullopt;
    return sum_or_mean<Kind>(numeric_from_int128(state.sum, 0, arena), state.count, arena);
  }
};

template <Total Kind>
struct NumericTotal {
  using Input = NumericValue;
  using State = NumericSum;
  static constexpr std::size_t kArguments = 1;

  void add(State& state, NumericValue value) { adder.add(state, value); }
  void merge(State& state, const State& later, const NumericTotal& its_fold) {
    adder.merge(state, later, its_fold.adder);
  }
  std::optional<NumericValue> result(const State& state, Arena& arena) const {
    if (state.count == 0) return std::nullopt;
    return sum_or_mean<Kind>(adder.total(state, arena), state.count, arena);
  }

  NumericAdder adder;
};

struct IntervalMean {
  using Input = IntervalValue;
  static constexpr std::size_t kArguments = 1;
  struct State {
    IntervalValue sum;
    int64_t count;
  };

  static void add(State& state, IntervalValue value) { state = {add_intervals(state.sum, value), state.count + 1}; }
  static void merge(State& state, const State& later, const IntervalMean& /*its_fold*/) {
    state = {add_intervals(state.sum, later.sum), state.count + later.count};
  }
  static std::optional<IntervalValue> result(const State& state, Arena& /*arena*/) {
    if (state.count == 0) return std::nullopt;
    return divide_interval(state.sum, static_cast<double>(state.count));
  }
};

using BigintSum = Reduction<int64_t, add_bigints>;
using AndOfBits = Reduction<int64_t, std::bit_and<int64_t>{}>;
using OrOfBits = Reduction<int64_t, std::bit_or<int64_t>{}>;
using XorOfBits = Reduction<int64_t, std::bit_xor<int64_t>{}>;

constexpr Function kFunctions[] = {
    {"count", {}, Int8, Immutable, fold<Count<0>>, NeverFails},
    {"count", {Any}, Int8, Immutable, fold<Count<0>>, NeverFails},
    {"regr_count", {Float8, Float8}, Int8, Immutable, fold<Count<0>>, NeverFails},
    {"sum_counts", {Int8}, Int8, Immutable, fold<Count<1>>, NeverFails | Internal},
    {"sum_int8", {Int8}, Int8, Immutable, fold<BigintSum>, Internal},
    {"sum", {Int2}, Int8, Immutable, fold<BigintSum>},
    {"sum", {Int4}, Int8, Immutable, fold<BigintSum>},
    {"sum", {Int8}, Numeric, Immutable, fold<IntegerTotal<Total::Sum>>, NeverFails},
    {"sum", {Numeric}, Numeric, Immutable, fold<NumericTotal<Total::Sum>>},
    {"sum", {Float4}, Float4, Immutable, fold<Reduction<double, add_floats<float>>>},
    {"sum", {Float8}, Float8, Immutable, fold<Reduction<double, add_floats<double>>>},
    {"sum", {Interval}, Interval, Immutable, fold<Reduction<IntervalValue, add_intervals>>},
    {"avg", {Int2}, Numeric, Immutable, fold<IntegerTotal<Total::Mean>>, NeverFails},
    {"avg", {Int4}, Numeric, Immutable, fold<IntegerTotal<Total::Mean>>, NeverFails},
    {"avg", {Int8}, Numeric, Immutable, fold<IntegerTotal<Total::Mean>>, NeverFails},
    {"avg", {Numeric}, Numeric, Immutable, fold<NumericTotal<Total::Mean>>},
    {"avg", {Interval}, Interval, Immutable, fold<IntervalMean>},
    {"bool_and", {Bool}, Bool, Immutable, fold<AndOfBits>, NeverFails},
    {"every", {Bool}, Bool, Immutable, fold<AndOfBits>, NeverFails},
    {"bool_or", {Bool}, Bool, Immutable, fold<OrOfBits>, NeverFails},
    {"bit_and", {Int2}, Int2, Immutable, fold<AndOfBits>, NeverFails},
    {"bit_and", {Int4}, Int4, Immutable, fold<AndOfBits>, NeverFails},
    {"bit_and", {Int8}, Int8, Immutable, fold<AndOfBits>, NeverFails},
    {"bit_or", {Int2}, Int2, Immutable, fold<OrOfBits>, NeverFails},
    {"bit_or", {Int4}, Int4, Immutable, fold<OrOfBits>, NeverFails},
    {"bit_or", {Int8}, Int8, Immutable, fold<OrOfBits>, NeverFails},
    {"bit_xor", {Int2}, Int2, Immutable, fold<XorOfBits>, NeverFails},
    {"bit_xor", {Int4}, Int4, Immutable, fold<XorOfBits>, NeverFails},
    {"bit_xor", {Int8}, Int8, Immutable, fold<XorOfBits>, NeverFails},
};

}  // namespace

Family sum_family() { return {"Counts, sums and averages", kFunctions}; }

}  // namespace sluice
