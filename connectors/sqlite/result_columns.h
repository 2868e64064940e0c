#pragma once

#include <sqlite3.h>

#include <functional>
#include <vector>

#include "catalog/table.h"

namespace sluice {

// Of a prepared statement. SQLite knows no type for a computed column, so that is taken from the first rows, which
// `step` reads while it returns true.
std::vector<TableColumn> result_columns(sqlite3_stmt* statement, const std::function<bool()>& step);

}  // namespace sluice
