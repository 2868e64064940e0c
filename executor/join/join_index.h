#pragma once

#include <memory>
#include <vector>

#include "executor/join/key_partitions.h"
#include "executor/rows/charged_array.h"

namespace sluice::execution {

// The held rows that a streamed row may match: those at the places [begin, end) of an index.
struct Candidates {
  RowIndex row;
  RowIndex begin;
  RowIndex end;
};

// Puts held rows in an order in which those with equal keys stand together, so that a key costs one search however
// many rows have it. Const and thread-safe.
class JoinIndex {
 public:
  virtual ~JoinIndex() = default;

  // Appends the candidates of those of `rows` that have any, in order.
  virtual void find(const Batch& streamed, Selection rows, std::vector<Candidates>& found) const = 0;
  RowIndex row_at(RowIndex place) const { return order_.size() == 0 ? place : order_[place]; }

 protected:
  ChargedArray<RowIndex> order_;  // may be empty when each row is in its own place
};

// What to index. All but `members` outlive the index.
struct IndexRequest {
  const Batch& held;
  Selection members;
  std::span<const OrderKey> held_keys;
  std::span<const OrderKey> streamed_keys;
};

std::unique_ptr<JoinIndex> make_hash_index(const IndexRequest& request, KeyPartitions partitions,
                                           const Context& context);
// Also narrows the candidates by the join's inequalities. With neither those nor keys, it makes a nested loop.
std::unique_ptr<JoinIndex> make_sorted_index(const IndexRequest& request, const JoinSpec& spec, Side held_side,
                                             const Context& context);

}  // namespace sluice::execution
