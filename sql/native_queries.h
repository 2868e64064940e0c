#pragma once

#include <string>

#include "sql/views.h"

namespace sluice {

// Writes the columns of the call of sys.native that `reference` points at into `sql`, as a column definition list.
// Stored SQL then has its columns without the source being asked.
void add_column_definitions(std::string& sql, const TableReference& reference);

}  // namespace sluice
