#pragma once

#include <string>
#include <vector>

#include "catalog/config.h"

namespace sluice {

// What sets up a connection to MariaDB or MySQL, through any client library. It leaves the session read-only.
std::vector<std::string> mysql_session_statements(const SourceConfig& config, bool is_mariadb);

}  // namespace sluice
