#pragma once

#include <optional>

#include "connectors/isolation.h"
#include "connectors/statement_access.h"
#include "core/settings.h"

namespace sluice {

class Request;
struct PhysicalPlan;

// How the request reaches sources: as its user, in its transaction, and under its settings.
AccessOptions access_options(Request& request);
// Nullopt when the settings forbid writing to a source.
std::optional<Isolation> write_level(const Settings& settings);

bool reads_source(const PhysicalPlan& plan, const Source& source);

}  // namespace sluice
