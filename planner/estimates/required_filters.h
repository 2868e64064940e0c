#pragma once

#include <optional>
#include <string>

#include "algebra/plan.h"

namespace sluice {

// For a table below a chain of filters: the columns, if any, that its source demands an equality, an IN or a key list
// on and does not get. `keys` count as given.
std::optional<std::string> missing_filter(const Plan& plan, const std::vector<Expr>& keys = {});

// Whether the plan reads a table that demands any filter.
bool has_required_filters(const Plan& plan);

}  // namespace sluice
