#pragma once

#include "planner/estimates/estimate.h"
#include "planner/partition_pruning.h"
#include "planner/planner.h"

namespace sluice {

// What a plan assumed of its parameters' values and its transaction.
class PlanGuards {
 public:
  // Writes in, as constants, the parameters whose values decide what can be pushed or how.
  Plan pin_parameters(const Plan& plan, const PlanRequest& request);
  // Notes how many rows each filter on a parameter was expected to leave.
  void watch_filters(const Plan& plan, const PlanRequest& request);

  // Notes which partitions were chosen by parameters or by the time.
  void watch_partitions(const std::vector<PartitionChoice>& choices);

  // Notes whether the plan was free to go through a Trino cluster.
  void watch_cluster(const PlanRequest& request) { could_delegate_ = request.catalog != nullptr; }

  bool hold_for(const PlanRequest& request) const;

 private:
  struct WatchedFilter {
    TablePtr table;  // owns the statistics
    Estimate input;
    Expr predicate;
    double rows;
  };

  Expr pin(const Expr& expr, const PlanRequest& request);

  std::vector<std::pair<std::uint32_t, Value>> pinned_;
  std::vector<WatchedFilter> filters_;
  std::vector<PartitionChoice> partitions_;
  std::optional<bool> could_delegate_;
};

}  // namespace sluice
