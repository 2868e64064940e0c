#pragma once

#include "connectors/driver/driver.h"

namespace sluice {

std::unique_ptr<Connection> connect_to_mysql(const SourceConfig& config, const std::optional<std::string>& password);
SourceDescription describe_mysql(Connection& connection, const SourceConfig& config, Cancellation& cancellation);
SourceFigures read_mysql_statistics(Connection& connection, const SourceDescription& description,
                                    Cancellation& cancellation);

// For a connection to MariaDB or MySQL through any client library.
std::vector<std::string> mysql_session_statements(const SourceConfig& config, bool is_mariadb);
[[noreturn]] void throw_mysql_error(std::string_view source, unsigned int error, std::string_view message);

}  // namespace sluice
