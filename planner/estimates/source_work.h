#pragma once

#include <map>

#include "planner/estimates/estimator.h"
#include "planner/estimates/join_graph.h"
#include "pushdown/source_profile.h"

namespace sluice {

// Added to the cost of what is done only when nothing else will do. Plans show their costs without it.
inline constexpr double kLastResort = 1e12;

// Predicts, in microseconds, how long sources work on a logical plan, by choosing indexes and join orders as they
// would. Handing over the rows is apart.
class SourceWork {
 public:
  explicit SourceWork(Estimator& estimator) : estimator_(estimator) {}

  double of(const Plan& plan, const Probe* probe = nullptr);
  double of_joins(const JoinGraph& graph, Relations set, const Probe* probe = nullptr);

  // Whether the plan reads all of one table, as opposed to a part of an index.
  bool is_full_scan(const Plan& plan);
  // Whether a Sort is of one table, by the leading column of an index.
  static bool is_ordered_by_index(const Plan& sort) { return ordering_index(sort) != nullptr; }
  // Whether the rows that a feed's keys select are found through an index on those keys.
  bool finds_by_index(const Plan& plan, std::uint32_t feed);

 private:
  struct Access {
    double cost;
    bool indexed;
  };

  static const Index* ordering_index(const Plan& sort);
  double of_sort(const Plan& plan, double share, const Probe* probe);
  double compute(const Plan& plan, const Probe* probe);
  Access of_table(const Plan& plan, const Probe* probe);
  double of_aggregate(const Plan& plan, const Aggregate& aggregate, const Probe* probe);
  double of_limit(const Plan& plan, const Limit& limit);
  double of_join_order(const JoinGraph& graph, Relations set, std::size_t first, const Probe* probe);

  Estimator& estimator_;
  std::unordered_map<Plan, double> known_;
};

}  // namespace sluice
