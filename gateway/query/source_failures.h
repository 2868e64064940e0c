#pragma once

#include <optional>
#include <string>

#include "core/error.h"
#include "planner/physical_plan.h"
#include "sql/bound_query.h"

namespace sluice {

// The source of the plan whose failure this error is, if it is one. A fault in a query or in its data is not.
std::optional<std::string> failed_source(const SqlError& error, const PhysicalPlan& plan);

// Whether the error is a source's, and may tell of something that is hidden from the user.
bool gives_away(const SqlError& error, const PhysicalPlan& plan, Secrecy secrecy);

SqlError partial_result_warning(const std::string& source, const SqlError& cause, Secrecy secrecy);

}  // namespace sluice
