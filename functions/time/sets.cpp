#include <algorithm>
#include <memory>
#include <vector>

#include "core/cancellation.h"
#include "core/time/interval.h"
#include "functions/accumulator.h"
#include "functions/time/arithmetic.h"
#include "functions/time/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;

bool generate_timestamps(const KernelCall& call, std::size_t row, std::uint64_t produced,
                         std::span<VectorBuilder> out) {
  auto current = call.arguments[0].get<int64_t>(row);
  const auto last = call.arguments[1].get<int64_t>(row);
  const auto step = call.arguments[2].get<IntervalValue>(row);
  if (interval_span(step) == 0) throw SqlError(SqlState::InvalidParameterValue, "step size cannot equal zero");
  const bool ascending = interval_span(step) > 0;
  const TimeZone& zone =
      call.arguments[0].type().is(TypeId::TimestampTz) ? TimeZone::of(call.context) : TimeZone::utc();

  // Steps of uneven length are retraced from the start, so each call doubles the series to keep the work linear.
  const bool even_steps = step.months == 0 && (step.days == 0 || zone.is_fixed());
  std::uint64_t index = even_steps ? produced : 0;
  if (is_finite_time(current)) current = static_cast<int64_t>(current + interval_span(step) * index);
  const std::uint64_t end = produced + std::max<std::uint64_t>(kBatchRows, produced - index);
  for (; ascending ? current <= last : current >= last; ++index) {
    if (index == end) return true;
    if (index % kBatchRows == 0 && call.context.cancellation != nullptr) call.context.cancellation->check();
    if (index >= produced) out[0].append(Datum::of(current));
    current = add_to_timestamp(current, step, zone);
  }
  return false;
}

class IntervalTotals : public Accumulator {
 public:
  explicit IntervalTotals(bool average) : average_(average) {}

  void resize(std::size_t groups) override {
    totals_.resize(groups);
    charge_.set(totals_.capacity() * sizeof(Total));
  }

  void update(std::span<const Vector> arguments, Selection groups) override {
    for (std::size_t row = 0; row < groups.size(); ++row) {
      if (!arguments[0].is_null(row)) totals_[groups[row]].add({arguments[0].get<IntervalValue>(row), 1});
    }
  }

  void merge(const Accumulator& other, Selection from, Selection into) override {
    const std::vector<Total>& theirs = static_cast<const IntervalTotals&>(other).totals_;
    for (std::size_t index = 0; index < from.size(); ++index) totals_[into[index]].add(theirs[from[index]]);
  }

  Vector finish(std::size_t first, std::size_t count) override {
    Vector result(Interval, count);
    for (std::size_t row = 0; row < count; ++row) {
      const Total& total = totals_[first + row];
      if (total.count == 0) {
        result.set_null(row);
      } else {
        result.set(row, Datum::of(average_ ? divide_interval(total.sum, static_cast<double>(total.count)) : total.sum));
      }
    }
    return result;
  }

 private:
  struct Total {
    IntervalValue sum;
    int64_t count;

    void add(const Total& other) { *this = {add_intervals(sum, other.sum), count + other.count}; }
  };

  bool average_;
  std::vector<Total> totals_;
  MemoryCharge charge_;
};

template <bool Average>
std::unique_ptr<Accumulator> total_intervals(std::span<const Type> /*argument_types*/, Type /*result_type*/,
                                             const EvalContext& /*context*/) {
  return std::make_unique<IntervalTotals>(Average);
}

constexpr Function kFunctions[] = {
    {"generate_series", {Timestamp, Timestamp, Interval}, Timestamp, Immutable, generate_timestamps},
    {"generate_series", {TimestampTz, TimestampTz, Interval}, TimestampTz, Stable, generate_timestamps},
    {"sum", {Interval}, Interval, Immutable, total_intervals<false>},
    {"avg", {Interval}, Interval, Immutable, total_intervals<true>},
};

}  // namespace

Family time_set_family() { return {"Series and aggregates of times", kFunctions}; }

}  // namespace sluice
