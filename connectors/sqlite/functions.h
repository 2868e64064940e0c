#pragma once

#include <sqlite3.h>

#include <optional>
#include <string>

#include "core/error.h"

namespace sluice {

// What the functions below share with their connection.
struct SqliteFunctionState {
  std::string source;
  std::optional<SqlError> error;  // why one of them failed
};

// Registers the functions by which pushed SQL sees the values that a scan would:
//   sluice_read(value, type oid, typmod, 'table.column'): the value in one form that compares rightly for its type
//   sluice_integer(value): the value, unless an overflow has made a real of it
//   sluice_lower(text), sluice_upper(text): as PostgreSQL maps case, and not ASCII alone
// and, as no pragma tells it, sluice_collation(table, column), which is NULL for a view.
void register_sqlite_functions(sqlite3* database, SqliteFunctionState& state);

}  // namespace sluice
