#include "planner/estimates/key_domains.h"

#include <algorithm>
#include <cmath>

#include "planner/estimates/distribution.h"
#include "planner/inspection.h"

namespace sluice {
namespace {

// Whether the other column's values are most of the keys in a small part of their range.
bool fills_narrow_range(const ColumnEstimate& other, const ColumnEstimate& key) {
  constexpr double kWidestShare = 0.25;
  constexpr double kLeastDensity = 0.5;
  if (other.guessed || other.statistics == nullptr) return false;
  const std::optional<double> share = share_within_range_of(key, other);
  return share && *share < kWidestShare && other.statistics->distinct >= kLeastDensity * *share * key.domain;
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
    const ColumnEstimate& other = columns.at(column.id);
    if (other.domain < own.domain && fills_narrow_range(other, own) &&
        picks_a_range(relation, columns, own.distinct <= other.domain)) {
      own.domain = std::max(other.domain, own.distinct);
    }
  }
}

}  // namespace sluice
