#include "planner/placement/steering.h"

namespace sluice {

Steering::Steering(const Settings& settings)
    : pushdown(settings.flag("pushdown")),
      filter_pushdown(pushdown && settings.flag("filter_pushdown")),
      aggregate_pushdown(pushdown && settings.flag("aggregate_pushdown")),
      join_pushdown(pushdown && settings.flag("join_pushdown")),
      hash_joins(settings.flag("hash_joins")),
      merge_joins(settings.flag("merge_joins")),
      nested_joins(settings.flag("nested_joins")),
      join_order_by_user(settings.flag("join_order_by_user")),
      skip_scans(filter_pushdown && settings.flag("mdam_scan_method")),
      optimization_level(settings.integer("optimization_level")),
      max_keys_per_query(settings.integer("max_keys_per_query")),
      memory_bytes(1024.0 * static_cast<double>(settings.integer("query_max_memory"))),
      dependent_premium(settings.real("risk_premium_nj")) {}

}  // namespace sluice
