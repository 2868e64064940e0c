#pragma once

#include <vector>

#include "sql/binding/binding.h"

namespace sluice::binding {

// The SEARCH and CYCLE clauses of a recursive query, which add columns to it: the search order, the cycle mark and
// the cycle path.
class SearchAndCycle {
 public:
  // `columns` are the query's own, under their final names.
  SearchAndCycle(Binding& binding, const PgQuery__CommonTableExpr& node, const std::vector<Target>& columns);

  // The added columns of a row of the seed, given its own.
  std::vector<Target> for_seed(const Operands& row) const;
  // The same for a row of the step. `parent` has the added columns of the row that it was made from.
  std::vector<Target> for_step(const Operands& row, const Operands& parent) const;
  // Whether the search goes on from `parent`.
  Expr continues_from(const Operands& parent) const;

 private:
  std::vector<Target> added_columns(const Operands& row, const Operands* parent) const;
  Expr search_order(const Operands& row, const Operand* parent) const;
  Expr extended_path(const Operand* path, const Expr& step) const;

  Binding& binding_;
  const PgQuery__CTESearchClause* search_;
  const PgQuery__CTECycleClause* cycle_;
  std::vector<std::size_t> search_columns_;
  std::vector<std::size_t> cycle_columns_;
  Operands marks_;  // for a cycle, and for none
};

}  // namespace sluice::binding
