#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "executor/aggregation/call_input.h"
#include "executor/rows/key_table.h"
#include "executor/rows/sorter.h"

namespace sluice::execution {

// Rows that must be told apart or sorted before they are folded have the arguments, the group, then `order_columns`.
struct AggregateCallSpec {
  AggregateCallSpec(const AggregateCall& call, std::span<const Column> layout);

  bool can_be_merged() const { return !distinct && !sorts; }

  CallInput input;
  bool distinct;
  bool sorts;
  Positions order_columns;  // in the aggregate's input
  RowOrder order;
};

// One aggregate call over all groups of a table.
class CallState {
 public:
  CallState(const AggregateCallSpec& spec, const Context& context);

  Accumulator& accumulator() const { return *accumulator_; }
  void update(const Batch& batch, Selection groups);
  void end_input();

 private:
  void fold(const Batch& rows);
  Batch unseen(const Batch& rows) const;

  const AggregateCallSpec& spec_;
  const Context& context_;
  std::unique_ptr<Accumulator> accumulator_;
  std::optional<KeyTable> seen_;
  std::unique_ptr<Sorter> deferred_;  // for ORDER BY, and for DISTINCT once `seen_` may grow no more
};

}  // namespace sluice::execution
