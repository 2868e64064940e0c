#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/binding/scope.h"
#include "sql/binding/types/function_resolution.h"

// Syntax to expressions. Each group is defined in the file that heads it.
namespace sluice::binding {

// expressions.cpp
Operand bind_expression(Scope& scope, const pg::Node& node);
Operands bind_expressions(Scope& scope, pg::Nodes nodes);
Operand bind_in_clause(Scope& scope, const pg::Node& node, Clause clause);
// An expression that must be Boolean; `construct` names it in the error.
Expr bind_condition(Scope& scope, const pg::Node& node, std::string_view construct);

// column_names.cpp
// The name of a result column that has no alias.
std::string column_name(const Binding& binding, const pg::Node& node);

// column_references.cpp
Operand bind_column_reference(Scope& scope, const PgQuery__ColumnRef& reference);
// Whether the name is that of a column of this level's FROM clause.
bool is_input_column(Scope& scope, const std::string& name, int offset);
// The columns of `*`, `t.*` or `(record).*`; nullopt for any other node.
std::optional<std::vector<Target>> expand_star(Scope& scope, const pg::Node& node);

// operators.cpp
Operand bind_operator(Scope& scope, const PgQuery__AExpr& node);
std::string operator_symbol(const Scope& scope, pg::Nodes name, int offset);
// Between two rows of equal length, or two single operands.
Expr compare_rows(Scope& scope, std::string_view symbol, const Operands& left, const Operands& right, int offset);

// conditionals.cpp
Operand bind_case(Scope& scope, const PgQuery__CaseExpr& node);
Operand bind_coalesce(Scope& scope, const PgQuery__CoalesceExpr& node);
Operand bind_extreme(Scope& scope, const PgQuery__MinMaxExpr& node);

// constructors.cpp
// `type` is that of the cast that is applied to the constructor, if it is an array type.
Operand bind_array(Scope& scope, const PgQuery__AArrayExpr& node, std::optional<Type> type = std::nullopt);
Operands bind_row_fields(Scope& scope, const PgQuery__RowExpr& node);
Operands bind_row_fields(Scope& scope, pg::Nodes nodes);
Operand record_of_operands(Binding& binding, const Operands& fields, int offset);

// subscripts.cpp
Operand bind_indirection(Scope& scope, const pg::Node& subject, pg::Nodes steps);

// calls.cpp
Operand bind_call(Scope& scope, const PgQuery__FuncCall& node);
Operand bind_value_function(Scope& scope, const PgQuery__SQLValueFunction& node);
// Defers the call, and gives its columns.
std::vector<Target> defer_set_call(Scope& scope, const ResolvedCall& resolved, int offset);

// sort_keys.cpp
// A sort key whose expression is bound already.
SortOperand sort_operand(Scope& scope, const Operand& value, const PgQuery__SortBy& node);
std::vector<SortOperand> bind_sort_operands(Scope& scope, pg::Nodes nodes);
bool same_order(const std::vector<SortOperand>& left, const std::vector<SortOperand>& right);

// aggregates.cpp
Operand bind_aggregate(Scope& scope, const PgQuery__FuncCall& node, ResolvedCall resolved, Expr filter);
Operand bind_grouping(Scope& scope, const PgQuery__GroupingFunc& node);

// windows.cpp
Operand bind_window_call(Scope& scope, const PgQuery__FuncCall& node, const ResolvedCall& resolved, Expr filter);
// Checks the definitions of the WINDOW clause, also those that nothing uses.
void check_named_windows(Scope& scope);
// Puts above `plan` the nodes that compute the scope's window calls.
Plan with_windows(Scope& scope, Plan plan);

// subqueries.cpp
Operand bind_subquery(Scope& scope, const PgQuery__SubLink& node);
// The subquery of `(a, b) < (SELECT ...)`, as one operand for each of its columns.
Operands bind_row_subquery(Scope& scope, const PgQuery__SubLink& node, std::size_t width);

}  // namespace sluice::binding
