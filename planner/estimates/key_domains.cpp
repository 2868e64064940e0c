#include "planner/estimates/key_domains.h"

#include <algorithm>
#include <cmath>

#include "planner/estimates/distribution.h"
#include "planner/inspection.h"

namespace sluice {
namespace {

// How many keys lie in the range of the other column's values, if that is a small part of them, and well filled.
std::optional<double> keys_in_narrow_range(const ColumnEstimate& key, const ColumnEstimate& other) {
  constexpr double kWidestShare = 0.25;
  constexpr double kLeastDensity = 0.1;  // a weekly snapshot has one day in seven
  const std::optional<double> share = other.guessed ? std::nullopt : share_within_range_of(key, other);
  if (!share || *share > kWidestShare || other.statistics->distinct < kLeastDensity * *share * key.domain)
    return std::nullopt;
  return std::max(*share * key.domain, other.domain);
}

// Whether the filter leaves neighbouring keys, as one on the year does and one on the weekday does not. Where the
// source does not tell, it is taken to if it leaves no more keys than there is room for.
bool picks_a_range(const Plan& relation, const ColumnEstimates& columns, bool keys_fit) {
  constexpr double kLeastCorrelation = 0.9;
  return std::ranges::any_of(columns_read(conjunction(filter_terms(relation))), [&](ColumnId id) {
    const auto found = columns.find(id);
    if (found == columns.end() || found->second.statistics == nullptr) return false;
    const std::optional<double> correlation = found->second.statistics->correlation;
    return correlation ? std::abs(*correlation) > kLeastCorrelation : keys_fit;
  });
}

}  // namespace

void bound_by_key(const std::vector<Column>& group, ColumnEstimates& columns) {
  double keys = 0;
  for (const Column column : group) {
    const ColumnEstimate& known = columns.at(column.id);
    if (known.table != nullptr && known.table->rows && known.statistics->distinct >= known.table->rows)
      keys = std::max(keys, *known.table->rows);
  }
  for (const Column column : group) {
    ColumnEstimate& unknown = columns.at(column.id);
    if (!unknown.guessed || keys < 1) continue;
    unknown.domain = std::min(unknown.domain, keys);
    unknown.distinct = std::min(unknown.distinct, keys);
  }
}

void aim_at_referring_range(const Plan& relation, ColumnId key, const std::vector<Column>& group,
                            ColumnEstimates& columns) {
  if (filtered_scan(relation) == nullptr) return;
  ColumnEstimate& own = columns.at(key);
  for (const Column column : group) {
    const std::optional<double> keys = keys_in_narrow_range(own, columns.at(column.id));
    if (keys && *keys < own.domain && picks_a_range(relation, columns, own.distinct <= *keys))
      own.domain = std::max(*keys, own.distinct);
  }
}

}  // namespace sluice
