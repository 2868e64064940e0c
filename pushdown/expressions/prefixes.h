#pragma once

#include <optional>
#include <string>

#include "pushdown/scope.h"

namespace sluice::pushdown {

// A condition that an index serves, and that holds wherever `subject` matches `pattern`; nothing if there is none.
std::optional<std::string> prefix_lookup(Scope& scope, const Operand& subject, const Expr& pattern, PrefixKind kind);

}  // namespace sluice::pushdown
