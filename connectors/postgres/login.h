#pragma once

#include <optional>
#include <string>

#include "catalog/config.h"

struct pg_conn;

namespace sluice {

// Has libpq connect, set up TLS and authenticate. The caller owns the result. Throws as Driver::connect does.
pg_conn* log_in_to_postgres(const SourceConfig& config, const std::optional<std::string>& password);

}  // namespace sluice
