#pragma once

#include <span>

#include "pushdown/scope.h"

namespace sluice::pushdown {

Operand case_operand(Scope& scope, const Expr& expr);
Operand coalesce_operand(Scope& scope, const Expr& expr);

// The result of choosing among these operands, as CASE and UNION do, without its SQL.
Operand merge_choices(const Capabilities& capabilities, std::span<Operand> choices, Type type);

// Whether `expr` is never zero where it is evaluated: a value that is not, or one that a CASE has tested.
bool is_never_zero(Scope& scope, const Expr& expr);

}  // namespace sluice::pushdown
