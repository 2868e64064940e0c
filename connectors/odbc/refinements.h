#pragma once

#include <string>

#include "connectors/odbc/products.h"

namespace sluice {

// JSON that narrows the `ansi` capability file to what the driver claims.
std::string refinements_for(const OdbcHandle& connection, const OdbcProduct& product, bool takes_text);

}  // namespace sluice
