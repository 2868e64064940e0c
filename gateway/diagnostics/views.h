#pragma once

#include <memory>
#include <span>

#include "connectors/row_stream.h"
#include "connectors/system/system_tables.h"

namespace sluice {

class Request;

// Adapts a function of the request that reads a view.
SystemTables::LiveRows for_request(void (*list)(SystemRows& rows, const Request& reader));

// The rows of sys.commands or sys.source_commands. Null for any other view, and when there is no log to read: these two
// then have the commands that are kept in memory.
std::unique_ptr<RowStream> scan_command_log(const Table& view, std::span<const int> columns, Request& reader);

// pg_stat_activity, pg_stat_ssl, pg_stat_gssapi, pg_prepared_statements, pg_cursors and sys.sessions.
void add_session_views(SystemTables& tables);
// The views of commands, their source queries and operators, and sys.grants.
void add_command_views(SystemTables& tables);
// sys.sources, statistics and capabilities.
void add_source_views(SystemTables& tables);
// sys.matviews, plan_cache and result_cache.
void add_cache_views(SystemTables& tables);

}  // namespace sluice
