#pragma once

#include "algebra/expression.h"

namespace sluice {

// The gateway can neither check nor print a literal of a type that only a source has: '1.5'::money is shown as $1.50.
// So the constant is the argument of a function that only a source can run.
Expr carried_literal(Expr constant);
bool is_carried_literal(const Expr& expr);
// The constant again, for where it goes to the source in any case: in a comparison, or to be stored.
const Expr& without_carried_literal(const Expr& expr);

}  // namespace sluice
