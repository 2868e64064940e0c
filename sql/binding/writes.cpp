#include "sql/binding/writes.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "sql/binding/coercion.h"
#include "sql/binding/collations.h"
#include "sql/binding/expressions.h"
#include "sql/binding/queries.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;
using Positions = std::vector<std::size_t>;

void add_position(Positions& positions, const Table& table, std::string_view name, int offset) {
  const auto found = std::find_if(table.columns.begin(), table.columns.end(),
                                  [&](const TableColumn& column) { return column.name == name; });
  if (found == table.columns.end()) {
    throw SqlError(SqlState::UndefinedColumn, "column {} of relation {} does not exist", quoted(name),
                   quoted(table.name))
        .at(offset);
  }
  const auto position = static_cast<std::size_t>(found - table.columns.begin());
  if (std::find(positions.begin(), positions.end(), position) != positions.end()) {
    throw SqlError(SqlState::DuplicateColumn, "column {} specified more than once", quoted(name)).at(offset);
  }
  positions.push_back(position);
}

// Where the named columns stand in the table; all its columns when none is named.
Positions positions_of(const Table& table, Nodes names) {
  Positions positions(names.empty() ? table.columns.size() : 0);
  std::iota(positions.begin(), positions.end(), 0);
  for (const Node* node : names) {
    if (node->node_case == PG_QUERY__NODE__NODE_STRING) {
      add_position(positions, table, node->string->sval, -1);
      continue;
    }
    const PgQuery__ResTarget& target = *node->res_target;
    if (target.n_indirection > 0) throw unsupported("assignment to an element or field").at(target.location);
    add_position(positions, table, target.name, target.location);
  }
  return positions;
}

// Unlike a cast, an assignment does not cut a string short.
Expr fit_length(Binding& binding, const Operand& value, Type type) {
  if (type.is_array) throw unsupported("assignment to an array of strings of limited length").at(value.offset);
  const Operands arguments{value, {int4_constant(type.typmod)}, {boolean(false)}};
  return resolve_call(binding, {std::string(info_of(type.id).name), arguments, value.offset})
      .as_operand(value.offset)
      .expr;
}

Operand assigned(Binding& binding, const Operand& value, const TableColumn& column) {
  if (!can_coerce(value.type(), column.type, CastContext::Assignment)) {
    throw SqlError(SqlState::DatatypeMismatch, "column {} is of type {} but expression is of type {}",
                   quoted(column.name), type_name(column.type), type_name(value.type()))
        .with_hint("You will need to rewrite or cast the expression.")
        .at(value.offset);
  }
  const Operand converted = coerce(binding, value, column.type);
  const bool limited =
      is_collatable(column.type) && column.type.typmod >= 0 && converted.type().typmod != column.type.typmod;
  return value.with(cast(limited ? fit_length(binding, converted, column.type) : converted.expr, column.type));
}

// No column has a default but NULL.
Operand bind_assigned_value(Scope& scope, const Node& node) {
  if (node.node_case == PG_QUERY__NODE__NODE_SET_TO_DEFAULT)
    return {null_constant(types::Unknown), node.set_to_default->location};
  return bind_expression(scope, node);
}

// A whole row of the table, from the values of the columns that the INSERT names.
Operands complete_row(Binding& binding, const PgQuery__InsertStmt& node, const Table& table, const Positions& positions,
                      const Operands& values) {
  if (values.size() > positions.size()) {
    throw SqlError(SqlState::SyntaxError, "INSERT has more expressions than target columns")
        .at(values[positions.size()].offset);
  }
  if (values.size() < node.n_cols) {
    throw SqlError(SqlState::SyntaxError, "INSERT has more target columns than expressions")
        .at(node.cols[values.size()]->res_target->location);
  }
  Operands row;
  for (const TableColumn& column : table.columns) row.push_back({null_constant(column.type)});
  for (std::size_t index = 0; index < values.size(); ++index) {
    row[positions[index]] = assigned(binding, values[index], table.columns[positions[index]]);
  }
  return row;
}

Subquery table_rows(Scope& scope, const Plan& plan, const Table& table, const Operands& row) {
  std::vector<Target> targets;
  for (const Operand& value : row)
    targets.push_back({targets.size() < table.columns.size() ? table.columns[targets.size()].name : "touched", value});
  return project_targets(scope, plan, std::move(targets));
}

bool is_bare_values(const PgQuery__SelectStmt& select) {
  return select.n_values_lists > 0 && select.n_sort_clause == 0 && select.limit_count == nullptr &&
         select.limit_offset == nullptr && select.with_clause == nullptr;
}

Subquery bind_insert(Scope& scope, const PgQuery__InsertStmt& node, const Table& table) {
  if (node.on_conflict_clause != nullptr) throw unsupported("ON CONFLICT");
  Binding& binding = scope.binding;
  const Positions positions = positions_of(table, {node.cols, node.n_cols});
  if (node.select_stmt == nullptr)
    return table_rows(scope, one_row(), table, complete_row(binding, node, table, positions, {}));
  const PgQuery__SelectStmt& select = *node.select_stmt->select_stmt;
  if (!is_bare_values(select)) {
    const Subquery query = bind_select(binding, &scope, select, {.keep_unknown = true});
    return table_rows(scope, query.plan, table,
                      complete_row(binding, node, table, positions, values_of(query.targets)));
  }
  const Override clause(scope.clause, Clause::Values);
  std::vector<Operands> rows;
  for (const Node* list : Nodes(select.values_lists, select.n_values_lists)) {
    Operands values;
    for (const Node* item : pg::items_of(*list)) values.push_back(bind_assigned_value(scope, *item));
    if (values.size() != select.values_lists[0]->list->n_items) {
      throw SqlError(SqlState::SyntaxError, "VALUES lists must all be the same length").at(values.front().offset);
    }
    rows.push_back(complete_row(binding, node, table, positions, values));
  }
  return values_query(binding, rows, types_of(rows.front()));
}

// The target table, joined with what the statement's FROM or USING and WHERE find for each of its rows.
struct Matched {
  Plan plan;
  Operands row;
  Expr touched;
};

Matched match_rows(Scope& scope, const PgQuery__RangeVar& table, Nodes others, const Node* where) {
  const FromItem target = bind_table(scope, table);
  scope.visible = target.names;
  Matched matched{target.plan, values_of(target.names.front().relation->columns), boolean(true)};
  if (others.empty()) {
    const Override clause(scope.clause, Clause::Where);
    if (where != nullptr)
      matched.touched = coalesce({bind_condition(scope, *where, "WHERE"), boolean(false)}, types::Bool);
  } else {
    // A row is changed once, however many rows match it.
    const Plan from = bind_from_clause(scope, others);
    const Plan first = make_plan(Limit{constant(Value::integer(1))}, {bind_where(scope, from, where)});
    const Column found = scope.binding.columns.make(types::Bool, "found");
    matched.plan =
        make_plan(Join{JoinKind::Left, boolean(true), true}, {target.plan, extended(first, {{found, boolean(true)}})});
    matched.touched = negation(is_null(column_ref(found)));
  }
  ColumnMaker once(scope, matched.plan);
  matched.touched = column_ref(once.column_for(matched.touched));
  matched.plan = once.plan();
  return matched;
}

Operand bind_new_value(Scope& scope, const Node& node) {
  if (node.node_case != PG_QUERY__NODE__NODE_MULTI_ASSIGN_REF) return bind_assigned_value(scope, node);
  const PgQuery__MultiAssignRef& multiple = *node.multi_assign_ref;
  if (multiple.source->node_case != PG_QUERY__NODE__NODE_ROW_EXPR) throw unsupported("SET (columns) = (subquery)");
  const PgQuery__RowExpr& row = *multiple.source->row_expr;
  if (row.n_args != static_cast<std::size_t>(multiple.ncolumns)) {
    throw SqlError(SqlState::SyntaxError, "number of columns does not match number of values").at(row.location);
  }
  return bind_assigned_value(scope, *row.args[multiple.colno - 1]);
}

Subquery finish_change(Scope& scope, const Table& table, Matched matched) {
  matched.row.push_back({matched.touched});
  return table_rows(scope, with_presence_marks(scope, matched.plan), table, matched.row);
}

Subquery bind_update(Scope& scope, const PgQuery__UpdateStmt& node, const Table& table) {
  Matched matched = match_rows(scope, *node.relation, {node.from_clause, node.n_from_clause}, node.where_clause);
  const Override clause(scope.clause, Clause::Update);
  const Positions positions = positions_of(table, {node.target_list, node.n_target_list});
  for (std::size_t index = 0; index < positions.size(); ++index) {
    const TableColumn& column = table.columns[positions[index]];
    const Operand value =
        assigned(scope.binding, bind_new_value(scope, *node.target_list[index]->res_target->val), column);
    Operand& stored = matched.row[positions[index]];
    stored = {case_when({matched.touched, value.expr, stored.expr}, column.type)};
  }
  return finish_change(scope, table, std::move(matched));
}

Subquery bind_delete(Scope& scope, const PgQuery__DeleteStmt& node, const Table& table) {
  return finish_change(scope, table,
                       match_rows(scope, *node.relation, {node.using_clause, node.n_using_clause}, node.where_clause));
}

template <class Statement>
Subquery bind_under_with(Binding& binding, const Statement& node, const Table& table,
                         Subquery (*bind)(Scope&, const Statement&, const Table&)) {
  if (node.n_returning_list > 0) throw unsupported("RETURNING");
  Scope with(binding, nullptr);
  bind_with_clause(with, node.with_clause);
  Scope scope(binding, &with);
  Subquery rows = bind(scope, node, table);
  rows.plan = with_common_tables(with, rows.plan);
  return rows;
}

}  // namespace

Subquery bind_written_rows(Binding& binding, const Node& statement, const Table& table) {
  switch (statement.node_case) {
    case PG_QUERY__NODE__NODE_INSERT_STMT: return bind_under_with(binding, *statement.insert_stmt, table, bind_insert);
    case PG_QUERY__NODE__NODE_UPDATE_STMT: return bind_under_with(binding, *statement.update_stmt, table, bind_update);
    default: return bind_under_with(binding, *statement.delete_stmt, table, bind_delete);
  }
}

Subquery bind_copied_table(Binding& binding, const PgQuery__CopyStmt& node) {
  Scope scope(binding, nullptr);
  const FromItem item = bind_table(scope, *node.relation);
  const Relation& relation = *item.names.front().relation;
  std::vector<Target> targets;
  for (const std::size_t position : positions_of(*relation.table, {node.attlist, node.n_attlist})) {
    if (position < relation.columns.size()) targets.push_back(relation.columns[position]);
  }
  return project_targets(scope, item.plan, std::move(targets));
}

}  // namespace sluice::binding
