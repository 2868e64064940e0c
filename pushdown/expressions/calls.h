#pragma once

#include <optional>
#include <span>
#include <string>

#include "pushdown/expressions/expressions.h"

namespace sluice::pushdown {

// What an aggregate or window call has besides its arguments.
struct CallClauses {
  bool distinct = false;
  Expr filter = nullptr;
  std::string order = {};        // an ORDER BY list
  std::size_t within_group = 0;  // how many of the last arguments stand only in `order`
  std::string over = {};
};

bool is_utc(const EvalContext& session);
// Whether the capability file has a rule for the call, whatever becomes of its arguments.
bool has_rule(Scope& scope, const Expr& expr);

Operand translate_call(Scope& scope, const Expr& expr, Use use);
Operand translate_cast(Scope& scope, const Expr& expr);
Operand translate_aggregate(Scope& scope, const Function& function, std::span<const Expr> arguments, Type result,
                            const CallClauses& clauses);
// By a rule that may pass more rows than the function does.
std::string translate_superset_call(Scope& scope, const Expr& expr);

}  // namespace sluice::pushdown
