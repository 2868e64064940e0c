#pragma once

#include <optional>
#include <string>

#include "sql/parsing/tree.h"

namespace sluice::pg {

// The SQL of an expression; nullopt if libpg_query cannot write it.
std::optional<std::string> sql_of(const Node& expression);

}  // namespace sluice::pg
