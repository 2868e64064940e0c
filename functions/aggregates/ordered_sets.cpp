#include <algorithm>
#include <cmath>
#include <vector>

#include "core/array.h"
#include "core/array_shape.h"
#include "core/compare.h"
#include "core/error.h"
#include "functions/accumulator.h"
#include "functions/aggregates/families.h"
#include "functions/aggregates/state_array.h"
#include "functions/numbers/checked.h"
#include "functions/time/arithmetic.h"

namespace sluice {
namespace {

using namespace types;

// One group's values in their order, without NULLs. There is at least one.
struct SortedValues {
  std::span<const Datum> values;
  Type type;
};

// `direct` is the direct argument, if the aggregate has one. The result may point into the values or into `arena`.
using Summarise = Datum (*)(SortedValues sorted, Datum direct, Arena& arena);

// Keeps the values of each group, which arrive sorted, as a chain through one vector.
class OrderedSetAccumulator final : public Accumulator {
 public:
  OrderedSetAccumulator(std::span<const Type> argument_types, Type result_type, Summarise summarise)
      : direct_type_(argument_types.front()),
        result_type_(result_type),
        summarise_(summarise),
        values_(argument_types.back()) {}

  void resize(std::size_t groups) override { chains_.grow_to(groups); }

  void update(std::span<const Vector> arguments, Selection groups) override {
    for (std::size_t row = 0; row < groups.size(); ++row) {
      if (arguments.front().is_null(row) || arguments.back().is_null(row)) continue;
      append(chains_[groups[row]], arguments.front().datum(row), arguments.back().datum(row));
    }
  }

  void merge(const Accumulator& other, Selection from, Selection into) override {
    const auto& later = static_cast<const OrderedSetAccumulator&>(other);
    for (std::size_t index = 0; index < from.size(); ++index) {
      const Chain& chain = later.chains_[from[index]];
      later.for_each_value(chain, [&](Datum value) { append(chains_[into[index]], chain.direct, value); });
    }
  }

  Vector finish(std::size_t first, std::size_t count) override {
    VectorBuilder results(result_type_, count);
    StateArray<Datum> sorted;
    for (const Chain& chain : std::span(chains_.data() + first, count)) {
      if (chain.length == 0) {
        results.append_null();
        continue;
      }
      sorted.grow_to(chain.length);
      for_each_value(chain, [place = sorted.data()](Datum value) mutable { *place++ = value; });
      Arena scratch;
      results.append(summarise_({{sorted.data(), chain.length}, values_.type()}, chain.direct, scratch));
    }
    return results.finish();
  }

 private:
  struct Chain {
    Datum direct;
    RowIndex first;
    RowIndex last;
    RowIndex length;
  };

  void append(Chain& chain, Datum direct, Datum value) {
    const auto row = static_cast<RowIndex>(values_.size());
    values_.append(value);
    next_.grow_to(values_.size());
    if (chain.length++ == 0) {
      chain.direct = copy_into(values_.arena(), direct_type_.physical(), direct);
      chain.first = row;
    } else {
      next_[chain.last] = row;
    }
    chain.last = row;
  }

  template <class Visit>
  void for_each_value(const Chain& chain, Visit visit) const {
    for (RowIndex row = chain.first, left = chain.length; left > 0; row = next_[row], --left) {
      visit(values_.view().datum(row));
    }
  }

  Type direct_type_;
  Type result_type_;
  Summarise summarise_;
  VectorBuilder values_;
  StateArray<RowIndex> next_;
  StateArray<Chain> chains_;
};

template <Summarise Summary>
std::unique_ptr<Accumulator> ordered_set(std::span<const Type> argument_types, Type result_type,
                                         const EvalContext& /*context*/) {
  return std::make_unique<OrderedSetAccumulator>(argument_types, result_type, Summary);
}

Datum discrete_percentile(SortedValues sorted, Datum fraction, Arena& /*arena*/) {
  const double rank = std::ceil(checked_percentile(fraction.as<double>()) * static_cast<double>(sorted.values.size()));
  return sorted.values[std::max<std::size_t>(static_cast<std::size_t>(rank), 1) - 1];
}

double between(double low, double high, double share) { return low + share * (high - low); }

IntervalValue between(IntervalValue low, IntervalValue high, double share) {
  return add_intervals(multiply_interval(subtract_intervals(high, low), share), low);
}

template <class T>
Datum continuous_percentile(SortedValues sorted, Datum fraction, Arena& /*arena*/) {
  const double position = checked_percentile(fraction.as<double>()) * static_cast<double>(sorted.values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const double share = position - std::floor(position);
  if (share == 0) return sorted.values[below];
  return Datum::of(between(sorted.values[below].as<T>(), sorted.values[below + 1].as<T>(), share));
}

template <Summarise Percentile>
Datum percentiles(SortedValues sorted, Datum direct, Arena& arena) {
  const ArrayView fractions(direct.as<std::string_view>(), Float8);
  std::vector<Element> results;
  for (std::size_t index = 0; index < fractions.size(); ++index) {
    const Element fraction = fractions.at(index, arena);
    results.push_back(fraction ? Percentile(sorted, *fraction, arena) : Element());
  }
  return Datum::of(make_array(arena, sorted.type, results, dimensions_of(fractions)));
}

Datum most_frequent(SortedValues sorted, Datum /*direct*/, Arena& /*arena*/) {
  const Ordering& ordering = ordering_for(sorted.type);
  std::size_t best = 0;
  std::size_t best_length = 0;
  for (std::size_t start = 0, end = 1; end <= sorted.values.size(); ++end) {
    if (end < sorted.values.size() && ordering.equal(sorted.values[start], sorted.values[end], sorted.type)) continue;
    if (end - start > best_length) {
      best = start;
      best_length = end - start;
    }
    start = end;
  }
  return sorted.values[best];
}

constexpr unsigned kWithinGroup = OrderedSet | OrderSensitive;
constexpr Type kFractions = array_of(Float8);

// clang-format off
constexpr Function kFunctions[] = {
    {"mode", {AnyElement}, AnyElement, Immutable, ordered_set<most_frequent>, kWithinGroup | NeverFails},
    {"percentile_disc", {Float8, AnyElement}, AnyElement, Immutable, ordered_set<discrete_percentile>, kWithinGroup},
    {"percentile_disc", {kFractions, AnyElement}, AnyArray, Immutable,
     ordered_set<percentiles<discrete_percentile>>, kWithinGroup},
    {"percentile_cont", {Float8, Float8}, Float8, Immutable, ordered_set<continuous_percentile<double>>, kWithinGroup},
    {"percentile_cont", {Float8, Interval}, Interval, Immutable,
     ordered_set<continuous_percentile<IntervalValue>>, kWithinGroup},
    {"percentile_cont", {kFractions, Float8}, array_of(Float8), Immutable,
     ordered_set<percentiles<continuous_percentile<double>>>, kWithinGroup},
    {"percentile_cont", {kFractions, Interval}, array_of(Interval), Immutable,
     ordered_set<percentiles<continuous_percentile<IntervalValue>>>, kWithinGroup},
};
// clang-format on

}  // namespace

Family ordered_set_family() { return {"Ordered-set aggregates", kFunctions}; }

}  // namespace sluice
