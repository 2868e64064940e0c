#include <algorithm>

#include "sql/binding/model/access.h"
#include "sql/binding/queries/select_list.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/writes/writes.h"

namespace sluice::binding {
namespace {

constexpr Oid kWrittenRowsOid = 499'999;

std::vector<Target> bind_list(Scope& scope, pg::Nodes list) {
  std::vector<Target> targets = SelectList(scope, list).targets;
  for (const LiftedCall& call : scope.calls) {
    if (call.kind == CallKind::SetReturning)
      throw SqlError(SqlState::FeatureNotSupported, "set-returning functions are not allowed in RETURNING")
          .at(call.offset);
    if (call.kind == CallKind::Window)
      throw SqlError(SqlState::WindowingError, "window functions are not allowed in RETURNING").at(call.offset);
    throw SqlError(SqlState::GroupingError, "aggregate functions are not allowed in RETURNING").at(call.offset);
  }
  for (Target& target : targets) target.value = resolve_unknown(scope.binding, target.value);
  return targets;
}

// The table's columns, followed by the columns of `others` under the ids that they have there.
Relation written_rows(WriteBinding& state, const Plan& others) {
  const Table& table = *state.table;
  std::vector<TableColumn> columns = table.columns;
  const std::vector<Column> carried = others ? others->output : std::vector<Column>();
  for (const Column& column : carried) columns.emplace_back().type = column.type;
  Relation relation =
      scan_relation(state.binding, work_table(table, kWrittenRowsOid, std::move(columns)), table.name, -1);
  Scan scan = *relation.plan->as<Scan>();
  std::copy(carried.begin(), carried.end(), scan.columns.end() - static_cast<std::ptrdiff_t>(carried.size()));
  relation.plan = make_plan(std::move(scan));
  relation.columns.resize(table.columns.size());
  for (Target& column : relation.columns) column.table_oid = table.oid;
  relation.table = state.table;
  return relation;
}

// The query runs after the write, and so would see it, as PostgreSQL's does not.
void check_leaves_table_alone(const Plan& plan, const Table& table) {
  const auto scans_it = [&](const Plan& node) {
    return node->as<Scan>() != nullptr && node->as<Scan>()->table->oid == table.oid;
  };
  if (table.source && contains_node(plan, scans_it))
    throw unsupported("a subquery on the written table, in RETURNING or in a policy that reads a default");
}

}  // namespace

TablePtr work_table(const Table& model, Oid oid, std::vector<TableColumn> columns) {
  auto table = std::make_shared<Table>();
  table->oid = oid;
  table->schema = model.schema;
  table->name = model.name;
  table->kind = TableKind::Temporary;
  table->columns = std::move(columns);
  for (TableColumn& column : table->columns) column.not_null = false;
  return table;
}

void bind_returning(WriteBinding& state, Scope& scope, const PgQuery__RangeVar& node, pg::Nodes list,
                    const Plan& others) {
  if (list.empty() && !state.checks_stored_rows) return;
  const Relation written = written_rows(state, others);
  Scope inner(state.binding, &state.with);
  const FromItem item = add_relation(inner, masked_relation(state.binding, written), node.alias);
  inner.visible = item.names;
  if (others) inner.visible.insert(inner.visible.end(), scope.visible.begin() + 1, scope.visible.end());
  std::vector<Target> targets = bind_list(inner, list);
  state.has_read_columns = state.has_read_columns || !inner.references.empty();

  BoundReturning& returning = state.write.returning.emplace();
  returning.shown = targets.size();
  returning.for_client = !list.empty();
  returning.rows = written.plan->as<Scan>()->table;
  if (state.checks_stored_rows) {
    const Right command = state.write.kind == WriteStatement::Kind::Insert ? Right::Insert : Right::Update;
    const std::vector<Expr> row = expressions_of(values_of(written.columns));
    targets.push_back({"allowed", {new_row_condition(state.binding, state.table, command, row, state.reads_columns)}});
  }
  Subquery query = project_targets(inner, item.plan, std::move(targets));
  query.plan = with_common_tables(state.with, query.plan);
  if (!outer_columns(query.plan).empty()) throw unsupported("a whole row of an outer join in RETURNING");
  check_leaves_table_alone(query.plan, *state.table);

  const ColumnSet used = columns_used(query.plan, query.targets);
  const std::vector<Column>& scanned = written.plan->output;
  for (std::size_t column = 0; column < scanned.size(); ++column) {
    if (!used.contains(scanned[column].id)) continue;
    if (column < written.columns.size()) {
      returning.stored.push_back(static_cast<int>(column));
    } else {
      returning.carried.push_back({static_cast<int>(column), state.place(column_ref(scanned[column]))});
    }
  }
  state.returning = std::move(query);
}

}  // namespace sluice::binding
