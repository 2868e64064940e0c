#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "sql/statement.h"

namespace sluice {

// The stack that a thread needs to parse, bind and plan the most deeply nested text that parse_sql() accepts.
constexpr std::size_t kStatementStackBytes = std::size_t{64} << 20U;

// The statements of `text`, which is valid UTF-8; none when it has only blanks, comments and semicolons.
// Throws for a syntax error anywhere in it, and 54001 for nesting that is too deep.
// libpg_query takes a pthread key for each thread that calls this, so such threads must be few and long-lived.
std::vector<Statement> parse_sql(std::string_view text);

}  // namespace sluice
