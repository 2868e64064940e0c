#pragma once

#include <string>

#include "pushdown/expressions/expressions.h"

namespace sluice::pushdown {

// A dependent join's filter: a list of keys, their range, or nothing, as each run decides.
std::string translate_key_filter(Scope& scope, const Expr& expr, Use use);

}  // namespace sluice::pushdown
