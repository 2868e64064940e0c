#pragma once

#include "connectors/driver/driver.h"

namespace sluice {

std::unique_ptr<Connection> connect_to_postgres(const SourceConfig& config, const std::optional<std::string>& password);
SourceDescription describe_postgres(Connection& connection, const SourceConfig& config, Cancellation& cancellation);
SourceFigures read_postgres_statistics(Connection& connection, const SourceDescription& description,
                                       Cancellation& cancellation);

// Makes a session, or just its transaction, read-only, with the source's timeouts and the styles that Sluice reads.
std::string postgres_settings_query(const SourceConfig& config, bool for_transaction, bool read_only = true);

}  // namespace sluice
