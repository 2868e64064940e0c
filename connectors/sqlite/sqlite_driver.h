#pragma once

#include "connectors/driver/driver.h"

namespace sluice {

void check_sqlite_options(const SourceUrl& url);
std::unique_ptr<Connection> connect_to_sqlite(const SourceConfig& config, const std::optional<std::string>& password);
SourceDescription describe_sqlite(Connection& connection, const SourceConfig& config, Cancellation& cancellation);
SourceFigures read_sqlite_statistics(Connection& connection, const SourceDescription& description,
                                     Cancellation& cancellation);

}  // namespace sluice
