#pragma once

#include <sqlite3.h>

#include <string_view>

#include "connectors/driver/result_builder.h"

namespace sluice {

// The type by which a column that was declared so is seen.
Type type_of_declaration(std::string_view declared);

// `kind` is SQLITE_BLOB for its bytes, and any other for its text. They end in a zero byte unless it is a blob.
std::string_view bytes_of(sqlite3_value* value, int kind);

// SQLite has no type for dates, and a number or another spelling could mean several. Throws 22007.
void require_iso_date(std::string_view text, Type type);

// SQLite lets any column hold anything, so this throws for a value that the reader's type cannot hold. Not for NULL.
Datum read_sqlite_value(sqlite3_value* value, const ValueReader& reader, Arena& arena);

}  // namespace sluice
