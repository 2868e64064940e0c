#include "executor/aggregation/call_input.h"

namespace sluice::execution {

CallInput::CallInput(const Function& function, const std::vector<Expr>& arguments, const Expr& filter, Type result,
                     std::span<const Column> layout)
    : function_(&function), result_(result) {
  for (const Expr& argument : arguments) {
    arguments_.emplace_back(argument, layout);
    argument_types_.push_back(argument->type);
  }
  if (filter) filter_.emplace(filter, layout);
}

std::unique_ptr<Accumulator> CallInput::make_accumulator(const EvalContext& context) const {
  return std::get<AccumulatorFactory>(function_->body)(argument_types_, result_, context);
}

std::optional<std::vector<RowIndex>> CallInput::filter(const Batch& batch, const Bindings& bindings) const {
  if (!filter_) return std::nullopt;
  return filter_->select(batch, bindings);
}

std::vector<Vector> CallInput::arguments(const Batch& batch, const std::optional<std::vector<RowIndex>>& rows,
                                         const Bindings& bindings) const {
  std::vector<Vector> values;
  values.reserve(arguments_.size());
  for (const Evaluator& argument : arguments_) {
    values.push_back(rows ? argument.evaluate(batch, *rows, bindings) : argument.evaluate(batch, bindings));
  }
  return values;
}

}  // namespace sluice::execution
