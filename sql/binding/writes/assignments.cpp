// What a write gives to a column: names, assignment casts, defaults, SET clauses and the policies on new rows.

#include <algorithm>
#include <numeric>

#include "sql/binding/expressions/expressions.h"
#include "sql/binding/model/access.h"
#include "sql/binding/model/stored_sql.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/collations.h"
#include "sql/binding/writes/writes.h"
#include "sql/carried_literal.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

int position_of(const Table& table, std::string_view name, int offset) {
  if (const std::optional<int> position = table.position_of(name)) return *position;
  throw SqlError(SqlState::UndefinedColumn, "column {} of relation {} does not exist", quoted(name), quoted(table.name))
      .at(offset);
}

int position_of(const Table& table, const PgQuery__ResTarget& target) {
  const int position = position_of(table, target.name, target.location);
  if (target.n_indirection > 0) throw unsupported("assignment to an element or field").at(target.location);
  return position;
}

// Unlike a cast, an assignment does not cut a string short.
Expr fit_length(Binding& binding, const Operand& value, Type type) {
  if (type.is_array) throw unsupported("assignment to an array of strings of limited length").at(value.offset);
  const Operands arguments{value, {int4_constant(type.typmod)}, {boolean(false)}};
  return resolve_call(binding, {std::string(info_of(type.id).name), arguments, value.offset})
      .as_operand(value.offset)
      .expr;
}

// The values of SET (a, b) = ..., with nullopt for DEFAULT.
std::vector<std::optional<Operand>> bind_row_source(Scope& scope, const PgQuery__MultiAssignRef& node) {
  const auto width = static_cast<std::size_t>(node.ncolumns);
  const Node& source = *node.source;
  std::vector<std::optional<Operand>> values;
  if (source.node_case == PG_QUERY__NODE__NODE_SUB_LINK &&
      source.sub_link->sub_link_type == PG_QUERY__SUB_LINK_TYPE__EXPR_SUBLINK) {
    for (const Operand& value : bind_row_subquery(scope, *source.sub_link, width)) values.emplace_back(value);
    return values;
  }
  if (source.node_case != PG_QUERY__NODE__NODE_ROW_EXPR) {
    throw SqlError(SqlState::FeatureNotSupported,
                   "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression");
  }
  for (Node* const& item : Nodes(source.row_expr->args, source.row_expr->n_args)) {
    if (item->node_case == PG_QUERY__NODE__NODE_SET_TO_DEFAULT) {
      values.emplace_back();
    } else {
      for (const Operand& value : bind_row_fields(scope, Nodes(&item, 1))) values.emplace_back(value);
    }
  }
  if (values.size() == width) return values;
  throw SqlError(SqlState::SyntaxError, "number of columns does not match number of values")
      .at(source.row_expr->location);
}

}  // namespace

std::size_t WriteBinding::place(const Expr& value) {
  places.push_back({"value", {value}});
  return places.size() - 1;
}

std::vector<int> positions_of(const Table& table, Nodes names) {
  std::vector<int> positions(names.empty() ? table.columns.size() : 0);
  std::iota(positions.begin(), positions.end(), 0);
  for (const Node* node : names) {
    const bool is_bare = node->node_case == PG_QUERY__NODE__NODE_STRING;
    const int position = is_bare ? position_of(table, node->string->sval, -1) : position_of(table, *node->res_target);
    if (std::ranges::find(positions, position) != positions.end()) {
      throw SqlError(SqlState::DuplicateColumn, "column {} specified more than once",
                     quoted(table.columns[position].name))
          .at(is_bare ? -1 : node->res_target->location);
    }
    positions.push_back(position);
  }
  return positions;
}

std::vector<int> assigned_columns(const Table& table, Nodes targets) {
  std::vector<int> columns;
  for (const Node* node : targets) {
    const int position = position_of(table, *node->res_target);
    if (std::ranges::find(columns, position) != columns.end())
      throw SqlError(SqlState::SyntaxError, "multiple assignments to same column {}",
                     quoted(table.columns[position].name));
    columns.push_back(position);
  }
  return columns;
}

void require_right_on(WriteBinding& state, Right right, std::span<const int> columns) {
  const NameResolver& names = state.binding.context.names;
  if (columns.empty() && right == Right::Insert && names.user().may_on_some_column(right, *state.table)) return;
  std::vector<std::string> column_names;
  for (const int column : columns) column_names.push_back(state.table->columns[column].name);
  require_right(names, right, *state.table, column_names);
}

Expr assigned(Binding& binding, const Operand& value, const TableColumn& column) {
  if (!can_coerce(value.type(), column.type, CastContext::Assignment)) {
    throw SqlError(SqlState::DatatypeMismatch, "column {} is of type {} but expression is of type {}",
                   quoted(column.name), type_name(column.type), type_name(value.type()))
        .with_hint("You will need to rewrite or cast the expression.")
        .at(value.offset);
  }
  const Operand converted = coerce(binding, value, column.type);
  const bool limited =
      is_collatable(column.type) && column.type.typmod >= 0 && converted.type().typmod != column.type.typmod;
  // Only PostgreSQL has such arrays, and it checks the lengths itself.
  if (limited && column.type.is_array && !column.native_type.empty())
    return cast(converted.expr, column.type.with_typmod(-1));
  return cast(limited ? fit_length(binding, converted, column.type) : without_carried_literal(converted.expr),
              column.type);
}

Expr bind_default_text(Binding& binding, const TableColumn& column) {
  if (column.default_expression.empty()) return null_constant(column.type);
  const Syntax syntax = stored_expression(column.default_expression);
  Scope scope(binding, nullptr);
  try {
    const Expr value = assigned(binding, bind_in_clause(scope, *syntax, Clause::Values), column);
    if (!contains(value, is_subquery)) return value;
  } catch (const SqlError& error) {
    // Its offset is not one of the client's text.
    if (error.state() != SqlState::UndefinedColumn) throw SqlError(error.state(), "{}", error.what());
    throw SqlError(SqlState::FeatureNotSupported, "cannot use column reference in DEFAULT expression");
  }
  throw SqlError(SqlState::FeatureNotSupported, "cannot use subquery in DEFAULT expression");
}

Expr gateway_default(Binding& binding, const Table& table, int column) {
  const TableColumn& definition = table.columns[column];
  return table.source || definition.generated != 0 ? nullptr : bind_default_text(binding, definition);
}

Expr known_default(const Table& table, int column) {
  const TableColumn& definition = table.columns[column];
  const bool has_none =
      table.kind != TableKind::View && definition.generated == 0 && definition.default_expression.empty();
  return has_none ? null_constant(definition.type) : nullptr;
}

SqlError generated_always(const TableColumn& column, Right command) {
  SqlError error =
      command == Right::Insert
          ? SqlError(SqlState::GeneratedAlways, "cannot insert a non-DEFAULT value into column {}", quoted(column.name))
          : SqlError(SqlState::GeneratedAlways, "column {} can only be updated to DEFAULT", quoted(column.name));
  error.with_detail(
      fmt::format("Column {} is {}.", quoted(column.name),
                  column.generated == 's' ? "a generated column" : "an identity column defined as GENERATED ALWAYS"));
  if (command == Right::Insert && column.generated == 'a') error.with_hint("Use OVERRIDING SYSTEM VALUE to override.");
  return error;
}

std::vector<ColumnAssignment> bind_assignments(WriteBinding& state, Scope& scope, Nodes targets) {
  const Override clause(scope.clause, Clause::Update);
  const Table& table = *state.table;
  std::vector<ColumnAssignment> assignments;
  const std::vector<int> columns = assigned_columns(table, targets);
  require_right_on(state, Right::Update, columns);
  std::vector<std::optional<Operand>> row;
  for (const Node* node : targets) {
    const int position = columns[assignments.size()];
    const TableColumn& column = table.columns[position];
    const Node& source = *node->res_target->val;
    std::optional<Operand> value;
    if (source.node_case == PG_QUERY__NODE__NODE_MULTI_ASSIGN_REF) {
      if (source.multi_assign_ref->colno == 1) row = bind_row_source(scope, *source.multi_assign_ref);
      value = row[source.multi_assign_ref->colno - 1];
    } else if (source.node_case != PG_QUERY__NODE__NODE_SET_TO_DEFAULT) {
      value = bind_expression(scope, source);
    }
    if (value && (column.generated == 'a' || column.generated == 's')) throw generated_always(column, Right::Update);
    assignments.push_back(
        {position, value ? assigned(state.binding, *value, column) : gateway_default(state.binding, table, position)});
  }
  return assignments;
}

Expr policy_check(WriteBinding& state, Right command, const NewRow& row) {
  if (!state.table->protection) return nullptr;
  std::vector<Expr> values = row;
  ColumnSet unknown;
  for (std::size_t column = 0; column < values.size(); ++column) {
    if (values[column]) continue;
    values[column] = column_ref(state.binding.columns.make(state.table->columns[column].type, "default"));
    unknown.insert(values[column]->index);
  }
  const Expr condition = new_row_condition(state.binding, state.table, command, values, state.reads_columns);
  if (!condition || !intersects(columns_read(condition), unknown)) return condition;
  state.checks_stored_rows = true;
  return nullptr;
}

}  // namespace sluice::binding
