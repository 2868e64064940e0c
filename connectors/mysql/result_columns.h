#pragma once

#include <mysql.h>

#include <vector>

#include "catalog/table.h"

namespace sluice {

// Of a prepared statement, with the types that a table's columns of the same kinds have.
std::vector<TableColumn> result_columns(MYSQL_STMT* statement);

}  // namespace sluice
