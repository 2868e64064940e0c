#pragma once

#include <functional>
#include <vector>

#include "gateway/query/query_run.h"
#include "gateway/session/portal.h"

namespace sluice {

// For a query within the portal's statement, which sees the portal's parameters.
BindContext bind_context_of(Portal& portal);
QueryRun::Binder binder_of(std::function<BoundQuery(const BindContext&)> bind, Portal& portal);
QueryRun::Binder binder_of(const QueryStatement& query, Portal& portal);
// The values of a query that gives one row.
std::vector<Value> evaluate_row(std::function<BoundQuery(const BindContext&)> bind, Portal& portal);

}  // namespace sluice
