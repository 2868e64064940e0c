#pragma once

#include <sqlite3.h>

#include <optional>
#include <string>
#include <string_view>

#include "connectors/driver/result_builder.h"
#include "core/error.h"

namespace sluice {

// The type by which a column that was declared so is seen.
Type type_of_declaration(std::string_view declared);

// SQLite lets any column hold anything, so this throws for a value that the reader's type cannot hold. Not for NULL.
Datum read_sqlite_value(sqlite3_value* value, const ValueReader& reader, Arena& arena);

// What the functions below share with their connection.
struct SqliteFunctionState {
  std::string source;
  std::optional<SqlError> error;  // why one of them failed
};

// Registers the functions by which pushed SQL sees the values that a scan would:
//   sluice_read(value, type oid, typmod, 'table.column'): the value in one form that compares rightly for its type
//   sluice_integer(value): the value, unless an overflow has made a real of it
// and, as no pragma tells it, sluice_collation(table, column), which is NULL for a view.
void register_sqlite_functions(sqlite3* database, SqliteFunctionState& state);

}  // namespace sluice
