#pragma once

#include <optional>
#include <vector>

#include "algebra/evaluator.h"
#include "executor/rows/batches.h"

namespace sluice::execution {

// Computes a list of expressions over batches with the columns `layout`.
class Projection {
 public:
  explicit Projection(std::span<const Column> layout) : layout_(layout.begin(), layout.end()) {}
  // Gives `columns`; with the typmods and collations of `typed_as`, if there are any.
  static Projection of_columns(std::span<const Column> layout, std::span<const Column> columns,
                               std::span<const Column> typed_as = {});

  // These return the position of the result.
  std::size_t add(const Expr& expr);
  std::size_t add_once(const Expr& expr);  // unless the same expression is there already

  const std::vector<Type>& types() const { return types_; }
  Batch apply(const Batch& batch, const Bindings& bindings) const;

 private:
  struct Item {
    Expr expr;
    std::size_t position;                // of an input column that is handed on
    std::optional<Evaluator> evaluator;  // otherwise
  };

  std::vector<Column> layout_;
  std::vector<Item> items_;
  std::vector<Type> types_;
};

}  // namespace sluice::execution
