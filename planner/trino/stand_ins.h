#pragma once

#include <memory>
#include <string>

#include "algebra/plan.h"

namespace sluice {

// Why a Trino cluster cannot stand in for the table's own source, or nothing.
std::string obstacle_to_stand_in(const Scan& scan);
// The table as the cluster shows it.
TablePtr stand_in_for(const Table& table, const std::shared_ptr<const Source>& cluster);

}  // namespace sluice
