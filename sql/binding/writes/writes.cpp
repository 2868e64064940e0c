#include "sql/binding/writes/writes.h"

#include <algorithm>
#include <utility>

#include "functions/registry.h"
#include "sql/binding/model/access.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

// The clauses that UPDATE and DELETE have in common, and the SET of the former.
struct Change {
  const PgQuery__RangeVar& table;
  Nodes targets;
  Nodes others;
  const Node* where;
  Nodes returning;
};

// The target's rows, each with the first row of FROM or USING that the WHERE pairs it with.
Plan match_rows(WriteBinding& state, Scope& scope, const ChangedTable& target, const Plan& others, const Node* where) {
  Plan rows = target.item.plan;
  if (!others) return bind_where(scope, rows, where);
  DistinctOn once;
  for (const ReadColumn& part : state.write.key) once.keys.push_back(target.stored[part.column]);
  if (state.write.identity != RowIdentity::Address && state.write.identity != RowIdentity::Key) {
    once.keys = {state.binding.columns.make(types::Int8, "row number")};
    rows = make_plan(Window{{}, {}, {{once.keys.front(), functions_named("row_number").front()}}}, {rows});
  }
  return make_plan(std::move(once), {bind_where(scope, joined(JoinKind::Inner, rows, others, boolean(true)), where)});
}

Plan bind_change(WriteBinding& state, Scope& scope, const Change& change) {
  const Right command = change.targets.empty() ? Right::Delete : Right::Update;
  if (command == Right::Delete) require_right_on(state, command, {});
  const ChangedTable target =
      bind_changed_table(state, scope, change.table, command, assigned_columns(*state.table, change.targets));
  scope.visible.front().referable = false;
  const Plan others = change.others.empty() ? nullptr : bind_from_clause(scope, change.others);
  scope.visible.front().referable = true;

  Plan plan = match_rows(state, scope, target, others, change.where);
  if (command == Right::Update) {
    const std::vector<ColumnAssignment> assignments = bind_assignments(state, scope, change.targets);
    const NewRow row = place_assignments(state, scope, plan, target, assignments, nullptr);
    if (const Expr allowed = policy_check(state, command, row)) state.write.allowed = state.place(allowed);
  }
  bind_returning(state, scope, change.table, change.returning, others);
  place_identity(state, plan, target);
  return plan;
}

const PgQuery__WithClause* with_clause_of(const Node& node) {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_INSERT_STMT: return node.insert_stmt->with_clause;
    case PG_QUERY__NODE__NODE_UPDATE_STMT: return node.update_stmt->with_clause;
    case PG_QUERY__NODE__NODE_DELETE_STMT: return node.delete_stmt->with_clause;
    default: return nullptr;
  }
}

Plan bind_statement(WriteBinding& state, Scope& scope, const Node& node) {
  if (node.node_case == PG_QUERY__NODE__NODE_INSERT_STMT) return bind_insert(state, scope, *node.insert_stmt);
  if (node.node_case == PG_QUERY__NODE__NODE_COPY_STMT) return bind_copy_from(state, scope, *node.copy_stmt);
  if (node.node_case == PG_QUERY__NODE__NODE_UPDATE_STMT) {
    const PgQuery__UpdateStmt& update = *node.update_stmt;
    return bind_change(state, scope,
                       {*update.relation,
                        {update.target_list, update.n_target_list},
                        {update.from_clause, update.n_from_clause},
                        update.where_clause,
                        {update.returning_list, update.n_returning_list}});
  }
  const PgQuery__DeleteStmt& removal = *node.delete_stmt;
  return bind_change(state, scope,
                     {*removal.relation,
                      {},
                      {removal.using_clause, removal.n_using_clause},
                      removal.where_clause,
                      {removal.returning_list, removal.n_returning_list}});
}

// The two queries share parameters and column ids, so they are finished as the inputs of one.
void finish(WriteBinding& state, Subquery rows) {
  BoundWrite& write = state.write;
  if (!write.returning || !state.returning) {
    write.rows = state.binding.finish(rows);
    return;
  }
  const auto places = static_cast<std::ptrdiff_t>(rows.targets.size());
  rows.plan = joined(JoinKind::Inner, rows.plan, state.returning->plan, boolean(true));
  rows.targets.insert(rows.targets.end(), state.returning->targets.begin(), state.returning->targets.end());
  write.rows = state.binding.finish(rows);
  BoundQuery& returning = write.returning->query = write.rows;
  returning.plan = returning.plan->inputs.back();
  returning.result.erase(returning.result.begin(), returning.result.begin() + places);
  returning.hints.clear();
  write.rows.plan = write.rows.plan->inputs.front();
  write.rows.result.erase(write.rows.result.begin() + places, write.rows.result.end());
}

// The policies for SELECT bind only a write that reads columns, which shows once it has been bound.
BoundWrite bind_write_to(const TablePtr& table, const WriteStatement& statement, const BindContext& context,
                         ConflictsResolved conflicts, bool reads_columns = false) {
  Binding binding(context, {context.parameter_types.begin(), context.parameter_types.end()}, statement.hints);
  Scope with(binding, nullptr);
  bind_with_clause(with, with_clause_of(*statement.syntax));
  WriteBinding state{binding, with, table, conflicts, reads_columns};
  state.write.kind = statement.kind;
  state.write.table = table;
  Scope scope(binding, &with);
  const Plan plan = bind_statement(state, scope, *statement.syntax);
  const bool has_read = state.has_read_columns || (!state.write.input && !scope.references.empty());
  if (table->protection && has_read && !reads_columns)
    return bind_write_to(table, statement, context, conflicts, /*reads_columns=*/true);
  Subquery rows = project_targets(scope, with_presence_marks(scope, plan), state.places);
  rows.plan = with_common_tables(with, rows.plan);
  finish(state, std::move(rows));
  return std::move(state.write);
}

}  // namespace

Subquery bind_copied_table(Binding& binding, const PgQuery__CopyStmt& node) {
  Scope scope(binding, nullptr);
  const FromItem item = bind_table(scope, *node.relation, /*is_copied=*/true);
  const Relation& relation = *item.names.front().relation;
  std::vector<Target> targets;
  for (const int position : positions_of(*relation.table, {node.attlist, node.n_attlist})) {
    if (position >= static_cast<int>(relation.columns.size())) continue;
    if (node.n_attlist == 0 && relation.table->columns[position].generated == 's') continue;
    binding.check_readable(targets.emplace_back(relation.columns[position]), -1);
  }
  return project_targets(scope, item.plan, std::move(targets));
}

}  // namespace sluice::binding

namespace sluice {

TablePtr resolve_written_table(const TableName& name, const NameResolver& names) {
  TablePtr table = resolve_table(name, names);
  if (table->kind == TableKind::System)
    throw SqlError(SqlState::InsufficientPrivilege, "permission denied for table {}", table->name);
  if (table->kind == TableKind::MaterializedView)
    throw SqlError(SqlState::WrongObjectType, "cannot change materialized view {}", quoted(table->name));
  if (table->view) throw unsupported("writing to a view").at(name.offset);
  if (table->partitioning) throw unsupported("writing to a table that is partitioned across sources").at(name.offset);
  return table;
}

BoundWrite bind_write(const WriteStatement& statement, const BindContext& context, ConflictsResolved conflicts) {
  return binding::bind_write_to(resolve_written_table(statement.table, context.names), statement, context, conflicts);
}

BoundWrite bind_write(const CopyFromStatement& statement, const BindContext& context) {
  return bind_write(WriteStatement{WriteStatement::Kind::Insert, statement.table, statement.syntax}, context);
}

Expr bind_default(const TableColumn& column, const BindContext& context) {
  const BindContext without_parameters{.names = context.names, .evaluation = context.evaluation};
  binding::Binding binding(without_parameters, {}, nullptr);
  return bind_default_text(binding, column);
}

void require_write_right(Right right, const Table& table, const NameResolver& names) {
  binding::require_right(names, right, table);
}

SqlError new_row_violates_policy(const Table& table) {
  return {SqlState::InsufficientPrivilege, "new row violates row-level security policy for table {}",
          quoted(table.name)};
}

}  // namespace sluice
