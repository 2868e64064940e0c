#pragma once

#include "connectors/driver/driver.h"

namespace sluice {

void check_trino_options(const SourceUrl& url);
std::unique_ptr<Connection> connect_to_trino(const SourceConfig& config, const std::optional<std::string>& password);
SourceDescription describe_trino(Connection& connection, const SourceConfig& config, Cancellation& cancellation);
SourceFigures read_trino_statistics(Connection& connection, const SourceDescription& description,
                                    Cancellation& cancellation);

// The type by which a column of this Trino type is seen.
Type type_of_trino(std::string_view type);

}  // namespace sluice
