#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "algebra/evaluator.h"
#include "executor/rows/key_table.h"
#include "executor/rows/sorter.h"
#include "functions/accumulator.h"
#include "functions/function.h"

namespace sluice::execution {

// A call of an aggregate or window function, with its arguments and FILTER.
class CallInput {
 public:
  CallInput(const Function& function, const std::vector<Expr>& arguments, const Expr& filter, Type result,
            std::span<const Column> layout);

  const Function& function() const { return *function_; }
  const std::vector<Type>& argument_types() const { return argument_types_; }
  Type result_type() const { return result_; }

  std::unique_ptr<Accumulator> make_accumulator(const EvalContext& context) const;
  // The rows that pass the FILTER; nullopt when there is none.
  std::optional<std::vector<RowIndex>> filter(const Batch& batch, const Bindings& bindings) const;
  // For those rows only, since an argument may fail for the others.
  std::vector<Vector> arguments(const Batch& batch, const std::optional<std::vector<RowIndex>>& rows,
                                const Bindings& bindings) const;

 private:
  const Function* function_;
  std::vector<Evaluator> arguments_;
  std::vector<Type> argument_types_;
  std::optional<Evaluator> filter_;
  Type result_;
};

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
