#pragma once

#include <optional>
#include <vector>

#include "algebra/evaluator.h"
#include "algebra/plan.h"
#include "catalog/partitioning.h"

namespace sluice {

// A filtered scan of a partitioned table.
struct PartitionFilter {
  TablePtr table;
  std::vector<std::optional<ColumnId>> keys;  // the scan's column for each of Partitioning::keys, if it reads it
  Expr predicate;

  // For each partition, whether it can have a row that passes. Parameters and stable functions take their present
  // values.
  std::vector<bool> possible_partitions(const Bindings& bindings) const;
};

// The partitions that a plan reads, and the filter that chose them.
struct PartitionChoice {
  PartitionFilter filter;
  std::vector<bool> possible;
};

// A key column of one partition's scan.
struct PartitionKey {
  std::shared_ptr<const Partitioning> partitioning;
  std::size_t partition;
  std::size_t key;

  bool admits(const Value& value) const;
};

}  // namespace sluice
