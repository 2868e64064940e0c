#pragma once

#include <string>
#include <string_view>

#include "catalog/table.h"
#include "core/error.h"

// What the drivers share for queries in a source's own SQL.

namespace sluice {

// A read-only transaction does not stop every statement: some end it, some administer the server, and Trino has none.
// So this throws 0A000 unless the text begins as a query, a SHOW, or an EXPLAIN or DESCRIBE of no write.
void require_query_keyword(std::string_view sql);
bool is_show(std::string_view sql);

// For a driver that runs whatever statements a text holds, in a dialect whose quotes are unknown: throws 0A000 for a
// semicolon before the end. `needs_no_semicolons` also refuses the words by which a batch could commit.
void require_one_statement(std::string_view sql, bool needs_no_semicolons);

SqlError not_a_query();
SqlError several_statements();
SqlError has_parameters();

TableColumn result_column(std::string name, Type type);

}  // namespace sluice
