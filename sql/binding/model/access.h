#pragma once

#include <span>
#include <string>

#include "catalog/user.h"
#include "sql/binding/scope.h"

// Grants, row policies and masks, as they bind the user of Binding::context.
namespace sluice::binding {

// Throws 42501 unless the user has the right on each of these columns, or with none on the whole table.
void require_right(const NameResolver& names, Right right, const Table& table,
                   std::span<const std::string> columns = {});

// The table for a Scan to read: itself, or a copy whose statistics name no values. Throws unless some of it may be
// read.
TablePtr readable_table(Binding& binding, const TablePtr& table);

Plan behind_barrier(Plan plan);

// `scan` is a relation over a Scan, whose `columns` are those of its table, in order. In the result the plan gives only
// the rows that the policies let `command` (Select, Update or Delete) see, behind a barrier, and still has all columns
// of the Scan. Its `columns` are masked, and a reference to one that the user may not read throws 42501.
// For Update and Delete, `reads_columns` says that the statement reads the table's columns, so that the policies for
// Select apply too.
Relation protected_relation(Binding& binding, Relation scan, Right command, bool reads_columns = true);

// What must be true of each row that an Insert or Update stores, or null when there is nothing to check. `row` has a
// value for each column of the table. It may hold subqueries.
Expr new_row_condition(Binding& binding, const TablePtr& table, Right command, std::span<const Expr> row,
                       bool reads_columns);

// For RETURNING: the columns of `row`, a relation like `scan` above, masked and guarded in the same way.
Relation masked_relation(Binding& binding, Relation row);

}  // namespace sluice::binding
