#pragma once

#include "algebra/plan.h"

namespace sluice {

struct RewriteContext;

// Whether evaluating the expression tells nothing of a row but its result: it cannot fail, and has no effects.
bool is_leak_proof(const Expr& expr);

bool is_barrier(const Plan& plan);

// The rewrite. It comes after filters have been pushed.
Plan settle_barriers(const Plan& plan, RewriteContext& context);

}  // namespace sluice
