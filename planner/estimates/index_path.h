#pragma once

#include <limits>
#include <vector>

#include "planner/estimates/estimate.h"
#include "pushdown/source_profile.h"

namespace sluice {

inline constexpr double kInfiniteCost = std::numeric_limits<double>::infinity();

// Predicts what a source pays, in microseconds, to read a table through one of its indexes.
class IndexPath {
 public:
  IndexPath(const Scan& scan, const Estimate& table, const Index& index, const SourceCosts& costs)
      : scan_(scan), table_(table), index_(index), costs_(costs) {}

  // Of finding the rows by those of the terms and key lists that the index serves, and spending `row_cost` on each.
  // Infinite if it serves none.
  double search_cost(const std::vector<Expr>& terms, const std::vector<Probe>& probes, double row_cost,
                     const EstimationContext& context) const;
  // Of each row that is found.
  double fetch_cost() const;

 private:
  const Scan& scan_;
  const Estimate& table_;
  const Index& index_;
  const SourceCosts& costs_;
};

}  // namespace sluice
