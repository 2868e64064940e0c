#pragma once

#include <optional>
#include <string>

#include "core/error.h"
#include "planner/physical_plan.h"
#include "sql/bound_query.h"

namespace sluice {

// The source of the plan that this error came from.
std::optional<std::string> source_named_in(const SqlError& error, const PhysicalPlan& plan);
// The same, if the source itself has failed. A fault in a query or in its data does not count.
std::optional<std::string> failed_source(const SqlError& error, const PhysicalPlan& plan);

SqlError partial_result_warning(const std::string& source, const SqlError& cause, Secrecy secrecy);
SqlError partial_results_refused();  // 42501

}  // namespace sluice
