#pragma once

#include "planner/planner.h"
#include "pushdown/writes/whole_statements.h"

namespace sluice {

// The one statement by which the table's source can do the whole write, so that no row comes to the gateway.
TranslatedWrite plan_whole_write(const BoundWrite& write, const PlanRequest& request);

}  // namespace sluice
