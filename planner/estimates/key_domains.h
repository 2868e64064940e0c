#pragma once

#include <unordered_map>
#include <vector>

#include "planner/estimates/estimate.h"

namespace sluice {

// Corrections to the domains that equated columns draw their values from. `group` is the columns that are equated.

using ColumnEstimates = std::unordered_map<ColumnId, ColumnEstimate>;

// A column of which nothing is known most likely refers to the key that it is joined with, and has no other values.
void bound_by_key(const std::vector<Column>& group, ColumnEstimates& columns);

// A calendar table spans centuries, and the facts that refer to it a few years. A filter that leaves neighbouring days
// is taken to aim at those years. Where the source does not tell, it is taken to if its days fit into them.
void aim_at_referring_range(const std::vector<Column>& group, ColumnEstimates& columns);
Locality locality_of(const Expr& predicate, const Estimate& table);

}  // namespace sluice
