#pragma once

#include <optional>

#include "executor/join/held_rows.h"
#include "executor/join/key_partitions.h"
#include "executor/rows/ordered_reader.h"

// Joins that hold only a block of rows at a time.

namespace sluice::execution {

// Merges inputs that come in the order of their keys. The sources are by side.
FlowPtr open_merge_join(const JoinSpec& spec, Side held_side, std::array<BatchSource, 2> sources,
                        const Context& context);

// Deals both inputs out to files by their keys, and then joins the files pair by pair.
class PartitionedJoinBuilder {
 public:
  // `sample` is the first rows of the input that did not fit.
  PartitionedJoinBuilder(const JoinSpec& spec, Side sampled_side, std::span<const Batch> sample,
                         const Context& context);

  void add_input(Side side, Flow& rows);
  const KeyPartitions& partitions() const { return partitions_; }
  FlowPtr finish();

 private:
  const JoinSpec& spec_;
  Context context_;
  KeyPartitions partitions_;
  std::array<std::vector<SpillFile>, 2> files_;
};

}  // namespace sluice::execution
