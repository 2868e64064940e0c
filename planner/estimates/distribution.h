#pragma once

#include <optional>

#include "planner/estimates/estimate.h"

namespace sluice {

// Questions to the statistics of one column. Shares are of all rows, NULLs included.

double share_equal(const ColumnEstimate& column, const Value& value);
std::optional<double> share_below(const ColumnEstimate& column, const Value& value, bool inclusive);
// The share that lies between the least and the greatest value of another column.
std::optional<double> share_within_range_of(const ColumnEstimate& column, const ColumnEstimate& other);

// An expression of one column, computed for that column's common values and histogram bounds, which stand in for a
// sample of it.
struct SampledValues {
  Vector values;
  std::vector<double> shares;
  bool complete;  // the common values are all the values
};
std::optional<SampledValues> sample_expression(const Expr& expr, const Estimate& input, const Bindings& bindings);

}  // namespace sluice
