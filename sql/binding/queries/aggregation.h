#pragma once

#include <vector>

#include "sql/binding/queries/group_by.h"

namespace sluice::binding {

// Puts the scope's aggregates above `input`. What is computed afterwards (the targets, `having`, which may be null, and
// the scope's window and deferred calls) is rewritten to read the groups' keys. Throws if it reads any other column.
Plan with_aggregation(Scope& scope, const Plan& input, GroupBy group, std::vector<Target>& targets, Expr& having);

}  // namespace sluice::binding
