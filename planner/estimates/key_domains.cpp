#include "planner/estimates/key_domains.h"

#include <algorithm>
#include <cmath>

#include "planner/estimates/distribution.h"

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

Locality locality_of(const Expr& predicate, const Estimate& table) {
  constexpr double kLeastCorrelation = 0.9;
  Locality locality = Locality::Scattered;
  for (const ColumnId id : columns_read(predicate)) {
    const auto found = table.columns.find(id);
    if (found == table.columns.end() || found->second.statistics == nullptr) continue;
    const std::optional<double> correlation = found->second.statistics->correlation;
    if (correlation && std::abs(*correlation) > kLeastCorrelation) return Locality::Together;
    if (!correlation) locality = Locality::Unknown;
  }
  return locality;
}

void aim_at_referring_range(const std::vector<Column>& group, ColumnEstimates& columns) {
  for (const Column key : group) {
    ColumnEstimate& own = columns.at(key.id);
    if (own.locality == Locality::Scattered) continue;
    for (const Column other : group) {
      const std::optional<double> keys = keys_in_narrow_range(own, columns.at(other.id));
      if (keys && *keys < own.domain && (own.locality == Locality::Together || own.distinct <= *keys))
        own.domain = std::max(*keys, own.distinct);
    }
  }
}

}  // namespace sluice
