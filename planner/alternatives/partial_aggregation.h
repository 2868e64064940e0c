#pragma once

#include <optional>

#include "planner/rewrites/rewrites.h"

namespace sluice {

// An aggregate in two steps: `lower` folds a part of its input, and `upper` combines those groups.
struct PartialAggregation {
  Aggregate lower;
  Aggregate upper;
};

struct AggregationPart {
  Plan input;                 // what `lower` reads
  ColumnSet read_between;     // by the operators between the two steps
  bool is_padded = false;     // an outer join between them may pad its rows with NULLs
  bool computes_keys = true;  // or else `lower` groups by the columns that the keys are computed from
};

// Nullopt for a sum over other columns, which would count each group once; an argument that can fail on rows that a
// join would have dropped; and keys whose equal values differ, as 1.5 and 1.50 do. Averages are to be split first.
std::optional<PartialAggregation> split_aggregate(const Aggregate& aggregate, const AggregationPart& part,
                                                  ColumnFactory& columns);

bool ignores_duplicates(const AggregateCall& call);
// The values that a call folds, without the conditions of a CASE that pick among them.
std::vector<Expr> measures_of(const AggregateCall& call);

}  // namespace sluice
