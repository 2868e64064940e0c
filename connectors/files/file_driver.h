#pragma once

#include "connectors/driver/driver.h"

namespace sluice {

void check_file_options(const SourceUrl& url);
std::unique_ptr<Connection> connect_to_files(const SourceConfig& config, const std::optional<std::string>& password);
SourceDescription describe_files(Connection& connection, const SourceConfig& config, Cancellation& cancellation);
SourceFigures read_file_statistics(Connection& connection, const SourceDescription& description,
                                   Cancellation& cancellation);

}  // namespace sluice
