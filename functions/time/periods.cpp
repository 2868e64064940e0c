#include <algorithm>
#include <optional>
#include <vector>

#include "functions/kernel/row_kernel.h"
#include "functions/time/arithmetic.h"
#include "functions/time/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;

// A period with one end unknown keeps the other as its start.
struct Period {
  std::optional<int64_t> start;
  std::optional<int64_t> end;
};

// The argument after `first` is the period's end or its length.
int64_t end_of_period(const Row& row, std::size_t first) {
  if (!row.type(first + 1).is(TypeId::Interval)) return row.integer(first + 1);
  const auto length = row.datum(first + 1).as<IntervalValue>();
  if (row.type(first).is(TypeId::Time)) return add_to_time(row.integer(first), length);
  return add_to_timestamp(row.integer(first), length, calendar_zone(row.type(first), row.call.context));
}

Period period_at(const Row& row, std::size_t first) {
  if (row.is_null(first)) {
    const bool has_end = !row.is_null(first + 1) && !row.type(first + 1).is(TypeId::Interval);
    return has_end ? Period{row.integer(first + 1), {}} : Period{};
  }
  const int64_t start = row.integer(first);
  if (row.is_null(first + 1)) return {start, {}};
  const int64_t end = end_of_period(row, first);
  return {std::min(start, end), std::max(start, end)};
}

std::optional<bool> periods_overlap(const Period& one, const Period& other) {
  if (!one.start || !other.start) return std::nullopt;
  if (one.start > other.start) return periods_overlap(other, one);
  if (one.start < other.start && other.start < one.end) return true;
  if (!one.end || !other.end) return std::nullopt;
  return one.start == other.start;
}

std::optional<bool> overlaps(const Row& row) { return periods_overlap(period_at(row, 0), period_at(row, 2)); }

Function overlaps_of(Type start, Type first_end, Type second_end) {
  const bool adds_in_session_zone = start == TimestampTz && (first_end == Interval || second_end == Interval);
  const Volatility volatility = adds_in_session_zone ? Stable : Immutable;
  return {"overlaps", {start, first_end, start, second_end}, Bool, volatility, all_rows<overlaps>, SeesNulls};
}

}  // namespace

Family period_family() {
  static const std::vector<Function> functions = [] {
    std::vector<Function> table = {overlaps_of(TimeTz, TimeTz, TimeTz)};
    for (const Type start : {Time, Timestamp, TimestampTz}) {
      for (const Type first_end : {start, Interval}) {
        for (const Type second_end : {start, Interval}) table.push_back(overlaps_of(start, first_end, second_end));
      }
    }
    return table;
  }();
  return {"Periods", functions};
}

}  // namespace sluice
