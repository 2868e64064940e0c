#pragma once

#include <cstdint>

#include "core/settings.h"

namespace sluice {

// The settings that steer placement.
struct Steering {
  explicit Steering(const Settings& settings);

  // Estimates are rough, and a source that runs a whole operator does as well as one database would. So work is taken
  // from a source only for a clear gain, and never from a cluster that it was handed to.
  bool is_clearly_cheaper(double cost, double than) const { return !delegates && cost * 1.25 < than; }

  bool delegates = false;
  bool may_replan = false;  // a run may stop for a new plan when a table has far more rows than expected
  bool pushdown;
  bool filter_pushdown;
  bool aggregate_pushdown;
  bool join_pushdown;
  bool hash_joins;
  bool merge_joins;
  bool nested_joins;
  bool join_order_by_user;
  bool skip_scans;
  std::int64_t optimization_level;
  std::int64_t max_keys_per_query;
  double memory_bytes;
  double dependent_premium;
};

}  // namespace sluice
