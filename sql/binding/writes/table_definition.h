#pragma once

#include "sql/binder.h"
#include "sql/parsing/tree.h"

namespace sluice::binding {

// The columns and keys of CREATE TABLE.
BoundTableDefinition bind_table_elements(const PgQuery__CreateStmt& node, const NameResolver& names);

// The table that CREATE TABLE AS or SELECT INTO makes for `rows`.
BoundTableDefinition table_for_query(const PgQuery__IntoClause& into, BoundQuery rows);

}  // namespace sluice::binding
