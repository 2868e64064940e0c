#pragma once

#include "executor/aggregation/group_table.h"
#include "executor/runtime/flow.h"

namespace sluice::execution {

// Hash aggregation of the rows of `input`.
FlowPtr open_aggregate(const AggregateSpec& spec, FlowPtr input, const Context& context);

}  // namespace sluice::execution
