#pragma once

#include <string>

#include "catalog/table.h"

namespace sluice {

// A bound value in a form that MySQL compares as the column's own type, and so by its index.
std::string as_mysql_column(const TableColumn& column, const std::string& value);

// Holds only where Sluice reads the column, which goes by `name`, as this very value.
std::string mysql_same_value(const TableColumn& column, const std::string& name, const std::string& value);

}  // namespace sluice
