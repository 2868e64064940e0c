#pragma once

#include "pushdown/scope.h"

namespace sluice::pushdown {

// For an expression of which Scope::is_value() holds: a hole for its value, with guards for what the operand's traits
// take for granted of it.
Operand value_operand(Scope& scope, const Expr& expr);

}  // namespace sluice::pushdown
