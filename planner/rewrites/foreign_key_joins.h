#pragma once

#include "algebra/traversal.h"

namespace sluice {

// An inner join without the input that a foreign key of the other refers to, if none of `needed` is that input's.
// Otherwise null.
Plan without_referenced_table(const Plan& join, const ColumnSet& needed);

}  // namespace sluice
