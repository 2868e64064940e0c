#pragma once

#include <span>

#include "gateway/statements/statements.h"

// CREATE TABLE, DROP TABLE and TRUNCATE at a source.
namespace sluice {

Outcome create_source_table(const CreateTableStatement& statement, Portal& portal);
// These do nothing without tables.
void drop_source_tables(std::span<const TablePtr> tables, bool cascade, Portal& portal);
void truncate_source_tables(std::span<const TablePtr> tables, const TruncateStatement& statement, Request& request);

}  // namespace sluice
