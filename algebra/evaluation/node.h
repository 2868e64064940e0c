#pragma once

#include <memory>
#include <vector>

#include "algebra/evaluator.h"

namespace sluice {
namespace evaluation {

// The rows of a batch that an expression is evaluated for. Never none.
struct Rows {
  const Batch& batch;
  const Bindings& bindings;
  const RowIndex* selection;  // null for the first `count`
  std::size_t count;

  RowIndex in_batch(std::size_t row) const { return selection != nullptr ? selection[row] : RowIndex(row); }
  // `chosen` are rows of the batch, in order, and among these.
  Rows only(Selection chosen) const {
    return {batch, bindings, chosen.size() == batch.rows ? nullptr : chosen.data(), chosen.size()};
  }
};

}  // namespace evaluation

class Evaluator::Node {
 public:
  virtual ~Node() = default;
  // One value for each of the rows.
  virtual Vector evaluate(const evaluation::Rows& rows) const = 0;
  // The rows of the batch, among these, for which a predicate is true.
  virtual std::vector<RowIndex> select(const evaluation::Rows& rows) const;
  // For an expression that reads no column of the batch.
  virtual Value value(const Bindings& bindings) const;
};

namespace evaluation {

using NodePtr = std::unique_ptr<const Evaluator::Node>;

struct Operand {
  NodePtr node;
  bool invariant;  // the same for every row
};

NodePtr make_connective(ExprKind kind, std::vector<Operand> terms);  // And or Or
NodePtr make_not(NodePtr argument);
NodePtr make_is_null(NodePtr argument);
NodePtr make_case(Type type, std::vector<Operand> arguments);
NodePtr make_coalesce(Type type, std::vector<Operand> arguments);
NodePtr make_comparison(CompareOp op, NodePtr left, NodePtr right);
// For one side of a comparison: the cast of a date or timestamp to the other side's type, without its range check.
NodePtr make_compared_moment(NodePtr argument, Type type);
NodePtr make_in_list(std::vector<Operand> arguments);
NodePtr make_quantified(const ExprNode& expr, Operand left, Operand array);  // AnyOf or AllOf

// `left op right` for each row, in SQL's three values.
Vector compare_vectors(CompareOp op, const Vector& left, const Vector& right);

}  // namespace evaluation
}  // namespace sluice
