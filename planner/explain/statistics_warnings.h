#pragma once

#include <string>
#include <vector>

#include "algebra/plan.h"
#include "core/settings.h"

namespace sluice {

// The columns and groups of columns of large tables that a rewritten plan filters, joins or groups by without
// statistics.
std::vector<std::string> statistics_warnings(const Plan& plan, const Settings& settings);

}  // namespace sluice
