#pragma once

#include <optional>
#include <vector>

#include "executor/aggregation/call_state.h"
#include "executor/rows/partitioner.h"
#include "executor/rows/projection.h"

namespace sluice::execution {

struct AggregateSpec {
  AggregateSpec(const Aggregate& aggregate, std::span<const Column> layout);

  Projection keys;
  std::vector<std::vector<int>> grouping_sets;
  std::vector<Type> key_types;  // with the index of the set, if there are sets
  std::vector<AggregateCallSpec> calls;
};

// Groups and their running aggregates. Once closed it takes no more groups: the rows of others go to files, by their
// keys, to be grouped by further tables.
class GroupTable {
 public:
  // `depth` counts the tables that its rows have overflowed from.
  GroupTable(const AggregateSpec& spec, const Context& context, unsigned depth = 0);

  void add(const Batch& batch, const HashedKeys& keys);
  void add_overflowed(Batch batch);  // as read from one of the files of another table
  void add_empty_group(const HashedKeys& keys);
  void absorb(const GroupTable& other);  // neither is closed

  std::size_t groups() const { return spec_.key_types.empty() ? 1 : keys_.size(); }
  bool fills_memory() const;
  void close_if_full();

  std::vector<SpillFile> end_input();
  unsigned depth() const { return depth_; }
  Batch results(std::size_t first, std::size_t count) const;

 private:
  void update(const Batch& batch, Selection groups);
  void add_to_closed(const Batch& batch, const HashedKeys& keys, Partitioner& overflow);
  void grow_accumulators();

  const AggregateSpec& spec_;
  const Context& context_;
  unsigned depth_;
  KeyTable keys_;
  std::vector<CallState> calls_;
  std::optional<Partitioner> overflow_;
};

}  // namespace sluice::execution
