#pragma once

#include <string>

#include "pushdown/scope.h"

namespace sluice::pushdown {

// An operand to group or sort by. It may be one that `is_encoded`.
Operand translate_key(Scope& scope, const Expr& expr);
// The encoded operand that the expression names, or null.
const Operand* encoded_column(const Scope& scope, const Expr& expr);
// SQL for a text from which the connector reads an encoded operand's value.
std::string decoded_text(const Scope& scope, const Operand& key);

}  // namespace sluice::pushdown
