#pragma once

#include "connectors/system/system_tables.h"

namespace sluice {

class Request;

// Adapts a function of the request that reads a view.
SystemTables::LiveRows for_request(void (*list)(SystemRows& rows, const Request& reader));

// sys.commands, source_commands, requests, operators and grants.
void add_command_views(SystemTables& tables);
// sys.statistics, capabilities and plan_cache.
void add_planning_views(SystemTables& tables);

}  // namespace sluice
