#pragma once

#include <utility>
#include <vector>

#include "sql/binding/scope.h"

// What an expression leaves to plan nodes below it: set-returning calls, operands that are used twice, and sort keys.
namespace sluice::binding {

// Throws for an operand that is too large to be used in several places.
void check_repeatable(const Operand& operand);
// An operand that gives the same value wherever it is used in one row.
Operand reusable(Scope& scope, const Operand& operand);

// A node above `input`. Between them go the nodes that compute the scope's deferred calls that `op` reads.
Plan above(Scope& scope, Plan input, Operator op);
Plan with_deferred(Scope& scope, Plan plan, ColumnSet needed);

// Turns expressions into columns, for the operators that take only those.
class ColumnMaker {
 public:
  ColumnMaker(Scope& scope, Plan input) : scope_(scope), input_(std::move(input)), given_(ids_of(input_->output)) {}

  Column column_for(const Expr& expr);
  std::vector<SortKey> sort_keys(const std::vector<SortOperand>& order);
  // The input, with the columns that had to be computed.
  Plan plan() const;

 private:
  Scope& scope_;
  Plan input_;
  ColumnSet given_;
  std::vector<Assignment> computed_;
};

}  // namespace sluice::binding
