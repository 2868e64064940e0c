#pragma once

#include <cstdint>
#include <span>

#include "core/vector.h"
#include "pushdown/source_query.h"
#include "sql/bound_write.h"

// Statements that carry rows which the gateway has computed. `rows` has the places of BoundWrite::rows. A result has
// the number of the row in `rows` (0 for an INSERT), followed by the columns that were asked for. For EXPLAIN,
// `rows` may be one row without columns.
namespace sluice {

// Whether the statement for this kind of write can itself give the rows that RETURNING needs.
bool returns_rows(const BoundWrite& write, WriteStatement::Kind kind);
// How many rows one statement can carry, at most `wanted`.
std::size_t rows_per_statement(const BoundWrite& write, WriteStatement::Kind kind, std::size_t wanted);

// `conflict` is the ON CONFLICT clause for the source, if any.
SourceQuery insert_statement(const BoundWrite& write, const Batch& rows, const SourceQuery& conflict);
SourceQuery update_statement(const BoundWrite& write, const Batch& rows);
SourceQuery delete_statement(const BoundWrite& write, const Batch& rows);

// Whether COPY does all that the INSERT would.
bool can_copy(const BoundWrite& write);
SourceQuery copy_statement(const BoundWrite& write);
// "INSERT INTO table (columns)"
std::string insert_head(const BoundWrite& write);

// Locks the rows, and gives their BoundWrite::version.
SourceQuery lock_statement(const BoundWrite& write, const Batch& rows);
SourceQuery lock_table_statement(const Table& table);  // for MySQL
// What RETURNING reads of the rows: before they are deleted, after they were updated, or after one was inserted.
SourceQuery read_back_statement(const BoundWrite& write, WriteStatement::Kind kind, const Batch& rows);

}  // namespace sluice
