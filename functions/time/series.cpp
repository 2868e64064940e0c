#include <memory>

#include "core/error.h"
#include "core/time/interval.h"
#include "functions/time/arithmetic.h"
#include "functions/time/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;

// Steps may be of uneven length, so the place in a series does not follow from a count.
struct SeriesState final : SetState {
  explicit SeriesState(int64_t first) : next(first) {}
  int64_t next;
};

bool generate_timestamps(const KernelCall& call, std::size_t row, std::uint64_t produced,
                         std::span<VectorBuilder> out) {
  auto current = produced == 0 ? call.arguments[0].get<int64_t>(row) : static_cast<SeriesState&>(**call.set_state).next;
  const auto last = call.arguments[1].get<int64_t>(row);
  const auto step = call.arguments[2].get<IntervalValue>(row);
  if (interval_span(step) == 0) throw SqlError(SqlState::InvalidParameterValue, "step size cannot equal zero");
  const bool ascending = interval_span(step) > 0;
  const TimeZone& zone = calendar_zone(call.arguments[0].type(), call.context);

  for (std::size_t count = 0; ascending ? current <= last : current >= last; ++count) {
    if (count == kBatchRows) {
      *call.set_state = std::make_unique<SeriesState>(current);
      return true;
    }
    out[0].append_stored(Datum::of(current));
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
