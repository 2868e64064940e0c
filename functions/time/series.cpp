#include <algorithm>

#include "core/cancellation.h"
#include "core/time/interval.h"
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
  const TimeZone& zone = calendar_zone(call.arguments[0].type(), call.context);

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

constexpr Function kFunctions[] = {
    {"generate_series", {Timestamp, Timestamp, Interval}, Timestamp, Immutable, generate_timestamps},
    {"generate_series", {TimestampTz, TimestampTz, Interval}, TimestampTz, Stable, generate_timestamps},
};

}  // namespace

Family time_series_family() { return {"Series of times", kFunctions}; }

}  // namespace sluice
