#pragma once

#include <string>
#include <vector>

#include "connectors/odbc/products.h"

namespace sluice {

// Prepares the query, and gives its columns. Throws OdbcFailure.
std::vector<TableColumn> result_columns(const OdbcHandle& statement, const std::string& sql, const OdbcProduct& product,
                                        std::size_t wide_bytes);

}  // namespace sluice
