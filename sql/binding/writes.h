#pragma once

#include "sql/binding/binding.h"

namespace sluice::binding {

// The rows of an INSERT, UPDATE or DELETE, as BoundWrite describes them.
Subquery bind_written_rows(Binding& binding, const pg::Node& statement, const Table& table);

// The query of COPY table TO.
Subquery bind_copied_table(Binding& binding, const PgQuery__CopyStmt& node);

}  // namespace sluice::binding
