#pragma once

#include "planner/planner.h"

namespace sluice {

// Handing a query to a Trino cluster that sees the same sources as the gateway.

// Whether the plan reads a source that declares such a cluster.
bool may_delegate(const Plan& plan);

struct Delegation {
  Plan plan;  // reads through the cluster what it can; null if that would spare the gateway no join
  std::shared_ptr<const Source> cluster;
  std::vector<std::string> notes;  // why a table stayed with its own source
};
Delegation delegate(const Plan& plan, const Catalog& catalog);

// Whether the rows that the steps join are too many for one gateway.
bool outgrows_gateway(const Step& root, const Settings& settings);

}  // namespace sluice
