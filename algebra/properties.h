#pragma once

#include <optional>

#include "algebra/traversal.h"

namespace sluice {

// What can be proved of expressions and plans. Each answer is false when in doubt.

// Whether the expression has one value for a whole run of the statement.
bool is_fixed(const Expr& expr);
// Whether it has one value for all rows of an input with these columns.
bool is_fixed_over(const Expr& expr, const ColumnSet& input);

// Whether the expression is NULL, or the predicate not true, when all of `columns` are NULL.
bool is_null_without(const Expr& expr, const ColumnSet& columns);
bool rejects_nulls(const Expr& predicate, const ColumnSet& columns);

ColumnSet not_null_columns(const Plan& plan);
bool is_never_null(const Expr& expr, const ColumnSet& not_null);

// Whether no two rows agree on all of `columns`, NULLs apart. With no columns: whether there is at most one row.
bool is_unique(const Plan& plan, const ColumnSet& columns);
// Whether `condition` pairs each row of another input with at most one row of `plan`.
bool matches_at_most_once(const Plan& plan, const Expr& condition);
bool has_exactly_one_row(const Plan& plan);

// An equality, turned so that `inside` reads only the given columns and `outside` none of them.
struct SplitEquality {
  Expr inside;
  Expr outside;
  bool nulls_match;
};
std::optional<SplitEquality> split_equality(const Expr& predicate, const ColumnSet& columns);

// Whether this node applies an operator of a carried type, which only the type's source has.
bool needs_source(const Expr& expr);

// Whether equal values of the type can still be told apart, as 1.5 and 1.50 can.
bool has_equal_variants(Type type);

// The value of a LIMIT or OFFSET that is a constant, not NULL and not negative.
std::optional<std::int64_t> constant_count(const Expr& expr);
// LIMIT plus OFFSET: how many rows of its input a Limit can need.
std::optional<std::int64_t> rows_needed(const Limit& limit);

}  // namespace sluice
