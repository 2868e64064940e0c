#pragma once

#include <string>

#include "pushdown/expressions/integer_steps.h"

namespace sluice::pushdown {

// A number as a count of its last decimal place. Any source computes on those exactly, also one whose decimals are
// floats, or are divided by other rules than PostgreSQL's.
struct Units {
  Sum sql;
  int scale = 0;
  Int128 most = 0;  // no count is further from zero
};

// Takes sums and products of columns, constants, fields of dates and rounded quotients, as far as 64 bits hold them.
Units translate_units(Scope& scope, const Expr& expr);
// Whether it is a numeric that the source can compute only so.
bool needs_units(const Scope& scope, const Expr& expr);

// Whether it is the floor or ceiling of a numeric divided by a value, in a dialect that has the steps for it.
bool is_rounded_quotient(const Scope& scope, const Expr& expr);
Operand translate_rounded_quotient(Scope& scope, const Expr& expr);

}  // namespace sluice::pushdown
