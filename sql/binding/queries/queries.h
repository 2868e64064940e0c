#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sql/binding/scope.h"

// Syntax to plans. Each group is defined in the file that heads it.
namespace sluice::binding {

struct SelectOptions {
  bool keep_unknown = false;         // leave untyped literals to the set operation or INSERT that reads them
  CommonTable* recursive = nullptr;  // the WITH RECURSIVE query that this defines
  CommonTable* step_of = nullptr;    // the one whose right side this is
};

// select.cpp
Subquery bind_select(Binding& binding, Scope* parent, const PgQuery__SelectStmt& node, SelectOptions options = {});
// `plan`, without the rows that a WHERE clause rejects. `where` may be null.
Plan bind_where(Scope& scope, Plan plan, const pg::Node* where);
// A query of these targets over `plan`, each of them in a column of its own.
Subquery project_targets(Scope& scope, const Plan& plan, std::vector<Target> targets);

// values.cpp
Subquery bind_values(Binding& binding, Scope* parent, pg::Nodes lists);
// One row for each of `rows`, whose values have the base types of `types`.
Subquery values_query(Binding& binding, const std::vector<Operands>& rows, const std::vector<Type>& types);

// set_operations.cpp
Subquery bind_set_operation(Binding& binding, Scope* parent, const PgQuery__SelectStmt& node);
// The set operation `node` over sides that are bound already.
Subquery combine_queries(Binding& binding, const PgQuery__SelectStmt& node, Subquery left, Subquery right);
// The columns of a set operation over these two sides, as stand-ins of the right types.
Operands set_operation_columns(const PgQuery__SelectStmt& node, const Operands& left, const std::vector<Target>& right);
// The targets of one side, in the types of those columns.
std::vector<Target> converted_targets(Binding& binding, const PgQuery__SelectStmt& node, std::vector<Target> targets,
                                      const Operands& columns);

// with_clause.cpp
// Binds the queries of a WITH clause, which may be null, into `scope`.
void bind_with_clause(Scope& scope, const PgQuery__WithClause* clause);
// `body` under the definitions of those that were used.
Plan with_common_tables(const Scope& scope, Plan body);
// A scan of the WITH query of this name, if there is one in sight.
std::optional<Relation> scan_common_table(Scope& scope, std::string_view name, int offset);
void apply_column_names(const PgQuery__CommonTableExpr& node, std::vector<Target>& targets);

// recursion.cpp
// The UNION that defines `table` under WITH RECURSIVE.
Subquery bind_recursive_union(Binding& binding, Scope* parent, const PgQuery__SelectStmt& node, CommonTable& table);
SqlError misplaced_reference(const CommonTable& table, std::string_view where, int offset);

// from_items.cpp
struct FromItem {
  Plan plan;
  Namespace names;
  HintTarget for_hints = {};
};
// `lateral` is what a LATERAL item can see.
FromItem bind_from_item(Scope& scope, const pg::Node& node, const Namespace& lateral);
// A Scan of all the table's columns, with no view, grant or policy applied.
Relation scan_relation(Binding& binding, const TablePtr& table, const std::string& alias, int offset);
// A table of the catalog, and never a WITH query. COPY leaves out the rows of inheriting tables, as ONLY does.
FromItem bind_table(Scope& scope, const PgQuery__RangeVar& node, bool is_copied = false);
// Applies `alias`, which may be null, and adds the relation to the scope, though not yet to what is visible.
FromItem add_relation(Scope& scope, Relation relation, const PgQuery__Alias* alias);

// sampling.cpp
Plan sampled(Scope& scope, const FromItem& item, const PgQuery__RangeTableSample& node);

// from_functions.cpp
FromItem bind_from_function(Scope& scope, const PgQuery__RangeFunction& node);

// joins.cpp
FromItem bind_join(Scope& scope, const PgQuery__JoinExpr& node, const Namespace& lateral);
// The product of the items, which become visible beside what is visible already.
Plan bind_from_clause(Scope& scope, pg::Nodes items);
// Adds to the plan of a FROM clause the columns that whole-row references have asked for since.
Plan with_presence_marks(const Scope& scope, const Plan& plan);

}  // namespace sluice::binding
