#pragma once

#include <string_view>
#include <vector>

#include "sql/statement.h"

namespace sluice {

// The statements of `text`, which is valid UTF-8; none when it has only blanks, comments and semicolons.
// Throws for a syntax error anywhere in it, and 54001 for nesting that is too deep.
// The deepest text that it accepts needs a thread from start_deep_thread().
std::vector<Statement> parse_sql(std::string_view text);

}  // namespace sluice
