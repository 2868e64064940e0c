#pragma once

#include "algebra/traversal.h"

namespace sluice {

// What follows from `terms` through their equalities: a = b AND a < 5 gives b < 5.
std::vector<Expr> transitive_predicates(const std::vector<Expr>& terms);

// The strongest part of a predicate that reads only `columns`; true if there is none.
// (a = 1 AND b = 2) OR (a = 3 AND b = 4) gives a = 1 OR a = 3.
Expr implied_predicate(const Expr& predicate, const ColumnSet& columns);

// The groups of columns that `terms` make equal.
std::vector<std::vector<Column>> equal_columns(const std::vector<Expr>& terms);
bool equates_columns(const Expr& term);

// Drops terms that repeat an earlier one.
std::vector<Expr> without_repeats(const std::vector<Expr>& terms);

}  // namespace sluice
