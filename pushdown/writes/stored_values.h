#pragma once

#include "core/error.h"
#include "pushdown/writes/write_text.h"

namespace sluice {

SqlError null_not_allowed(const Table& table, const TableColumn& column);

// Throws if the source would store, without complaint, something other than this value of the column's type.
void check_storable(WriteDialect dialect, const Table& table, int column, const Value& value);

// The value as the source's driver binds it.
Value sent_form(WriteDialect dialect, const TableColumn& column, const Value& value);

// Whether SQLite leaves text that is stored in the column as it is, and turns numbers into text.
bool has_text_affinity(const TableColumn& column);

}  // namespace sluice
