#pragma once

#include "connectors/driver/driver.h"

namespace sluice {

void check_mysql_options(const SourceUrl& url);
std::unique_ptr<Connection> connect_to_mysql(const SourceConfig& config, const std::optional<std::string>& password);
SourceDescription describe_mysql(Connection& connection, const SourceConfig& config, Cancellation& cancellation);
SourceFigures read_mysql_statistics(Connection& connection, const SourceDescription& description,
                                    Cancellation& cancellation);

}  // namespace sluice
