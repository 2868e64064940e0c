#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "algebra/evaluator.h"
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

}  // namespace sluice::execution
