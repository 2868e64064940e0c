#pragma once

#include <optional>
#include <span>
#include <vector>

#include "catalog/user.h"
#include "sql/binding/queries/queries.h"
#include "sql/bound_write.h"

// Each group is defined in the file that heads it.
namespace sluice::binding {

// The state of binding one write.
struct WriteBinding {
  Binding& binding;
  Scope& with;
  TablePtr table;  // without address columns
  ConflictsResolved conflicts;
  bool reads_columns;  // so that the policies for SELECT apply too

  BoundWrite write = {};
  std::vector<Target> places = {};  // the result of the query of rows
  std::optional<Subquery> returning = std::nullopt;
  bool checks_stored_rows = false;  // a policy reads a value that only the source knows
  bool has_read_columns = false;

  std::size_t place(const Expr& value);
};

// A value for each column of the table; null where only the table's holder knows it.
using NewRow = std::vector<Expr>;

// The table that a statement changes, as its clauses see it.
struct ChangedTable {
  FromItem item;
  std::vector<Column> stored;  // unmasked, with the address columns
};

// writes.cpp
// The query of COPY table TO.
Subquery bind_copied_table(Binding& binding, const PgQuery__CopyStmt& node);

// assignments.cpp
// Where the named columns stand in the table; all its columns when none is named.
std::vector<int> positions_of(const Table& table, pg::Nodes names);
std::vector<int> assigned_columns(const Table& table, pg::Nodes targets);  // by a SET clause
void require_right_on(WriteBinding& state, Right right, std::span<const int> columns);
Expr assigned(Binding& binding, const Operand& value, const TableColumn& column);
// The default of a column, or null when the table's holder supplies it.
Expr gateway_default(Binding& binding, const Table& table, int column);
Expr bind_default_text(Binding& binding, const TableColumn& column);
// What a column is known to get by default, or null.
Expr known_default(const Table& table, int column);
SqlError generated_always(const TableColumn& column, Right command);
// The SET clause.
std::vector<ColumnAssignment> bind_assignments(WriteBinding& state, Scope& scope, pg::Nodes targets);
// What the policies ask of the row, or null. If they read an unknown value, that is left until it has been stored.
Expr policy_check(WriteBinding& state, Right command, const NewRow& row);

// target.cpp
// A scan of the whole table, with no policy applied.
Relation scan_target(WriteBinding& state, const TablePtr& table, const PgQuery__RangeVar& node);
// Chooses the rows' identity, and makes the table visible in `scope`.
ChangedTable bind_changed_table(WriteBinding& state, Scope& scope, const PgQuery__RangeVar& node, Right command,
                                std::span<const int> set_columns);
// Gives places to the new values, which are computed where `condition` holds. Returns the row as it will be.
NewRow place_assignments(WriteBinding& state, Scope& scope, Plan& plan, const ChangedTable& target,
                         std::span<const ColumnAssignment> assignments, const Expr& condition);
// Gives places to the identity, and to what else the plan and the places read of the table.
void place_identity(WriteBinding& state, const Plan& plan, const ChangedTable& target);
// The columns that a plan computes with or `targets` read, and not those that it only passes on.
ColumnSet columns_used(const Plan& plan, const std::vector<Target>& targets);

// insert.cpp
Plan bind_insert(WriteBinding& state, Scope& scope, const PgQuery__InsertStmt& node);
Plan bind_copy_from(WriteBinding& state, Scope& scope, const PgQuery__CopyStmt& node);

// conflict.cpp
Plan bind_conflict(WriteBinding& state, Scope& scope, const PgQuery__InsertStmt& node, Plan proposed,
                   const NewRow& row);

// returning.cpp
// A table that holds rows for the length of one statement.
TablePtr work_table(const Table& model, Oid oid, std::vector<TableColumn> columns);
// `others` are the items of FROM or USING, which are visible in `scope`, or null.
void bind_returning(WriteBinding& state, Scope& scope, const PgQuery__RangeVar& node, pg::Nodes list,
                    const Plan& others = nullptr);

}  // namespace sluice::binding
