#pragma once

#include <span>
#include <string>
#include <vector>

#include "algebra/expression.h"
#include "catalog/table.h"
#include "core/eval_context.h"
#include "pushdown/source_query.h"

// CREATE TABLE, DROP TABLE and TRUNCATE in a source's SQL.
namespace sluice {

// Gives each column its `native_type` and `declaration` at the table's source. Throws for a type that the source lacks.
void choose_native_types(Table& table);

// The part in brackets, for a table whose native types were chosen. `defaults` has one for each column, or null.
std::string table_elements(const Table& table, std::span<const Expr> defaults, const EvalContext& session);
SourceQuery create_statement(const Table& table, const std::string& elements);

// MySQL commits a CREATE TABLE at once, so CREATE TABLE AS gathers its rows in a temporary table first.
Table staging_table(const Table& table);
SourceQuery create_staging_statement(const Table& staging, const std::string& elements);
SourceQuery create_from_staging_statement(const Table& table, const Table& staging, const std::string& elements);

// The tables are of one source.
std::vector<SourceQuery> drop_statements(std::span<const TablePtr> tables, bool cascade);
std::vector<SourceQuery> truncate_statements(std::span<const TablePtr> tables, bool restart_identity);

}  // namespace sluice
