#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "algebra/expression.h"
#include "core/eval_context.h"
#include "core/vector.h"

namespace sluice {

// What an expression reads besides its batch.
struct Bindings {
  const EvalContext& context;
  std::span<const Value> parameters = {};
  const std::unordered_map<ColumnId, Value>* outer_row = nullptr;  // under a lateral join that runs row by row
};

// An expression without subqueries, made ready for batches with the columns `layout`. Const and thread-safe.
class Evaluator {
 public:
  Evaluator(const Expr& expr, std::span<const Column> layout);

  // The result may be constant.
  Vector evaluate(const Batch& batch, const Bindings& bindings) const;
  // One value for each of `rows`.
  Vector evaluate(const Batch& batch, Selection rows, const Bindings& bindings) const;
  // The rows for which a predicate is true.
  std::vector<RowIndex> select(const Batch& batch, const Bindings& bindings) const;

  class Node;

 private:
  std::shared_ptr<const Node> root_;
  Type type_;
};

// The value of an expression that reads no batch.
Value evaluate_once(const Expr& expr, const Bindings& bindings);

}  // namespace sluice
