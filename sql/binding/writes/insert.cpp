#include <algorithm>

#include "sql/binding/expressions/expressions.h"
#include "sql/binding/writes/writes.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

constexpr Oid kCopiedRowsOid = 499'998;

// The rows that a statement gives for some of the table's columns.
struct Proposed {
  struct Given {
    int column;
    Expr value;
    Expr is_default = nullptr;
  };
  Plan plan;
  std::vector<Given> columns = {};
};

bool is_bare_values(const PgQuery__SelectStmt& select) {
  return select.n_values_lists > 0 && select.n_sort_clause == 0 && select.limit_count == nullptr &&
         select.limit_offset == nullptr && select.with_clause == nullptr;
}

// Leaves of `columns` those that get a value.
void match_columns(WriteBinding& state, const PgQuery__InsertStmt& node, const Operands& values,
                   std::vector<int>& columns) {
  if (values.size() > columns.size()) {
    throw SqlError(SqlState::SyntaxError, "INSERT has more expressions than target columns")
        .at(values[columns.size()].offset);
  }
  if (values.size() < node.n_cols) {
    throw SqlError(SqlState::SyntaxError, "INSERT has more target columns than expressions")
        .at(node.cols[values.size()]->res_target->location);
  }
  columns.resize(values.size());
  require_right_on(state, Right::Insert, columns);
}

// False when the value yields to the column's default.
bool takes_value(const TableColumn& column, const PgQuery__InsertStmt& node) {
  const bool is_identity = column.generated == 'a' || column.generated == 'd';
  if (is_identity && node.override == PG_QUERY__OVERRIDING_KIND__OVERRIDING_USER_VALUE) return false;
  const bool overrides = node.override == PG_QUERY__OVERRIDING_KIND__OVERRIDING_SYSTEM_VALUE;
  if (column.generated == 's' || (column.generated == 'a' && !overrides)) throw generated_always(column, Right::Insert);
  return true;
}

Proposed from_query(WriteBinding& state, Scope& scope, const PgQuery__InsertStmt& node, std::vector<int> columns) {
  const Subquery query = bind_select(state.binding, &scope, *node.select_stmt->select_stmt, {.keep_unknown = true});
  match_columns(state, node, values_of(query.targets), columns);
  Proposed proposed{query.plan};
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const TableColumn& column = state.table->columns[columns[index]];
    const Expr value = assigned(state.binding, query.targets[index].value, column);
    if (takes_value(column, node)) proposed.columns.push_back({columns[index], value});
  }
  return proposed;
}

// A DEFAULT has no expression.
Operands bind_values_row(Scope& scope, const Node& list) {
  Operands row;
  for (Node* const& item : pg::items_of(list)) {
    if (item->node_case == PG_QUERY__NODE__NODE_SET_TO_DEFAULT) {
      row.push_back({nullptr, item->set_to_default->location});
    } else {
      for (const Operand& value : bind_row_fields(scope, Nodes(&item, 1))) row.push_back(value);
    }
  }
  return row;
}

Proposed from_values(WriteBinding& state, Scope& scope, const PgQuery__InsertStmt& node, std::vector<int> columns) {
  const Override clause(scope.clause, Clause::Values);
  const PgQuery__SelectStmt& select = *node.select_stmt->select_stmt;
  std::vector<std::vector<Expr>> cells(columns.size());  // by column; null for the source's default
  for (const Node* list : Nodes(select.values_lists, select.n_values_lists)) {
    const Operands row = bind_values_row(scope, *list);
    if (list == select.values_lists[0]) match_columns(state, node, row, columns);
    if (row.size() != columns.size())
      throw SqlError(SqlState::SyntaxError, "VALUES lists must all be the same length").at(row.front().offset);
    for (std::size_t index = 0; index < row.size(); ++index) {
      const TableColumn& column = state.table->columns[columns[index]];
      const Expr value = row[index].expr ? assigned(state.binding, row[index], column) : nullptr;
      cells[index].push_back(
          value && takes_value(column, node) ? value : gateway_default(state.binding, *state.table, columns[index]));
    }
  }
  Values values{{}, std::vector<std::vector<Expr>>(select.n_values_lists)};
  const auto add_column = [&](Type type, const std::string& name, const std::vector<Expr>& given, auto cell_of) {
    for (std::size_t row = 0; row < given.size(); ++row) values.rows[row].push_back(cell_of(given[row]));
    return column_ref(values.columns.emplace_back(state.binding.columns.make(type, name)));
  };
  Proposed proposed;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const TableColumn& column = state.table->columns[columns[index]];
    const auto defaults = static_cast<std::size_t>(std::ranges::count(cells[index], nullptr));
    if (defaults == values.rows.size()) continue;
    proposed.columns.push_back(
        {columns[index], add_column(column.type, column.name, cells[index],
                                    [&](const Expr& cell) { return cell ? cell : null_constant(column.type); })});
    if (defaults == 0) continue;
    proposed.columns.back().is_default =
        add_column(types::Bool, "default", cells[index], [](const Expr& cell) { return boolean(!cell); });
  }
  proposed.plan = make_plan(std::move(values));
  return proposed;
}

// Gives the values their places, each in a column of `proposed.plan`, and has the policies check them.
NewRow place_inserted(WriteBinding& state, Proposed& proposed) {
  const Table& table = *state.table;
  NewRow row(table.columns.size());
  for (int column = 0; column < static_cast<int>(row.size()); ++column) {
    row[column] = known_default(table, column);
    const auto gives_it = [&](const Proposed::Given& given) { return given.column == column; };
    if (std::ranges::any_of(proposed.columns, gives_it)) continue;
    if (const Expr value = gateway_default(state.binding, table, column)) proposed.columns.push_back({column, value});
  }
  std::vector<Assignment> computed;
  for (Proposed::Given& given : proposed.columns) {
    if (given.value->kind != ExprKind::Column) {
      const TableColumn& column = table.columns[given.column];
      computed.push_back({state.binding.columns.make(column.type, column.name), given.value});
      given.value = column_ref(computed.back().column);
    }
    WrittenColumn& written = state.write.inserted.emplace_back(WrittenColumn{given.column, state.place(given.value)});
    if (given.is_default) written.is_default = state.place(given.is_default);
    if (!given.is_default || row[given.column]) row[given.column] = given.value;
  }
  if (!computed.empty()) proposed.plan = extended(proposed.plan, computed);
  if (const Expr allowed = policy_check(state, Right::Insert, row)) state.write.allowed = state.place(allowed);
  return row;
}

}  // namespace

Plan bind_insert(WriteBinding& state, Scope& scope, const PgQuery__InsertStmt& node) {
  const std::vector<int> columns = positions_of(*state.table, {node.cols, node.n_cols});
  Proposed proposed{one_row()};
  if (node.select_stmt == nullptr) {
    require_right_on(state, Right::Insert, {});
  } else {
    proposed = (is_bare_values(*node.select_stmt->select_stmt) ? from_values : from_query)(state, scope, node, columns);
  }
  const NewRow row = place_inserted(state, proposed);
  const Plan plan =
      node.on_conflict_clause != nullptr ? bind_conflict(state, scope, node, proposed.plan, row) : proposed.plan;
  bind_returning(state, scope, *node.relation, {node.returning_list, node.n_returning_list});
  return plan;
}

Plan bind_copy_from(WriteBinding& state, Scope& scope, const PgQuery__CopyStmt& node) {
  const Table& table = *state.table;
  std::vector<int> columns = positions_of(table, {node.attlist, node.n_attlist});
  if (node.n_attlist == 0) std::erase_if(columns, [&](int column) { return table.columns[column].generated == 's'; });
  std::vector<TableColumn> given;
  for (const int column : columns) {
    if (given.emplace_back(table.columns[column]).generated != 's') continue;
    throw SqlError(SqlState::InvalidColumnReference, "column {} is a generated column", quoted(given.back().name))
        .with_detail("Generated columns cannot be used in COPY.");
  }
  require_right_on(state, Right::Insert, columns);
  state.write.input = work_table(table, kCopiedRowsOid, std::move(given));
  const FromItem input = add_relation(scope, scan_relation(state.binding, state.write.input, table.name, -1), nullptr);
  scope.visible = input.names;
  Proposed proposed{bind_where(scope, input.plan, node.where_clause)};
  for (const int column : columns)
    proposed.columns.push_back({column, column_ref(input.plan->output[proposed.columns.size()])});
  place_inserted(state, proposed);
  state.write.takes_input_as_is = proposed.plan == input.plan && state.places.size() == columns.size();
  bind_returning(state, scope, *node.relation, {});
  return proposed.plan;
}

}  // namespace sluice::binding
