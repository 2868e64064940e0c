#pragma once

#include "connectors/driver/driver.h"

namespace sluice {

std::unique_ptr<Connection> connect_to_odbc(const SourceConfig& config, const std::optional<std::string>& password);
SourceDescription describe_odbc(Connection& connection, const SourceConfig& config, Cancellation& cancellation);
SourceFigures read_odbc_statistics(Connection& connection, const SourceDescription& description,
                                   Cancellation& cancellation);

}  // namespace sluice
