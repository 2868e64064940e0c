// The table that an UPDATE or DELETE changes, and how its rows are found again.

#include <algorithm>

#include "catalog/statistics.h"
#include "core/text/ascii.h"
#include "sql/binding/deferred_calls.h"
#include "sql/binding/model/access.h"
#include "sql/binding/queries/queries.h"
#include "sql/binding/writes/writes.h"
#include "sql/write_dialect.h"

namespace sluice::binding {
namespace {

// No capability file has a rule for this character set, so the source is only asked to hand the value over.
TableColumn opaque_column(std::string name, std::string native_type) {
  TableColumn column;
  column.name = std::move(name);
  column.type = types::Text;
  column.native_type = std::move(native_type);
  column.character_set = "opaque";
  column.retyped = true;
  return column;
}

TableColumn number_column(std::string name, Type type, std::string native_type) {
  TableColumn column;
  column.name = std::move(name);
  column.type = type;
  column.native_type = std::move(native_type);
  return column;
}

// A ctid is used again after a vacuum, so PostgreSQL's address is followed by the row's version.
std::vector<TableColumn> address_columns(const Table& table) {
  if (!table.source) return {number_column("row number", types::Int8, {})};
  if (!table.row_ids) return {};
  if (write_dialect(table) == WriteDialect::Postgres)
    return {number_column("tableoid", types::ObjectId, "oid"), opaque_column("ctid", "tid"),
            opaque_column("xmin", "xid")};
  for (const char* name : {"_rowid_", "rowid", "oid"}) {
    const auto takes_it = [&](const TableColumn& column) { return equals_ignoring_case(column.name, name); };
    if (std::ranges::none_of(table.columns, takes_it)) return {number_column(name, types::Int8, "rowid")};
  }
  return {};
}

// PostgreSQL's keys may be deferred, so a row that is given another's key could be taken for that one.
const Index* identifying_index(const Table& table, std::span<const int> set_columns) {
  if (!table.source) return nullptr;
  for (const Index& index : table.indexes) {
    const auto identifies = [&](int position) {
      const TableColumn& column = table.columns[position];
      if (write_dialect(table) == WriteDialect::Sqlite && table.row_ids) return column.native_type == "rowid";
      if (write_dialect(table) == WriteDialect::Postgres) {
        return index.unique && column.not_null && std::ranges::find(set_columns, position) == set_columns.end();
      }
      return !column.retyped && column.generated != 's' && (index.primary || (index.unique && column.not_null));
    };
    if ((index.unique || index.primary) && std::ranges::all_of(index.columns, identifies)) return &index;
  }
  return nullptr;
}

TablePtr with_more_columns(const Table& table, const std::vector<TableColumn>& more) {
  auto wider = std::make_shared<Table>(table);
  wider->columns.insert(wider->columns.end(), more.begin(), more.end());
  if (table.statistics && !table.statistics->columns.empty()) {
    auto statistics = std::make_shared<TableStatistics>(*table.statistics);
    statistics->columns.resize(wider->columns.size());
    wider->statistics = std::move(statistics);
  }
  return wider;
}

// The places are filled in later.
void choose_identity(WriteBinding& state, std::span<const int> set_columns) {
  const Table& table = *state.table;
  BoundWrite& write = state.write;
  const auto width = static_cast<int>(table.columns.size());
  if (const Index* index = identifying_index(table, set_columns)) {
    write.identity = RowIdentity::Key;
    for (const int column : index->columns) write.key.push_back({column, 0});
  } else if (const std::vector<TableColumn> address = address_columns(table); !address.empty()) {
    write.identity = RowIdentity::Address;
    write.table = with_more_columns(table, address);
    for (int column = width; column < static_cast<int>(write.table->columns.size()); ++column)
      (write.table->columns[column].native_type == "xid" ? write.version : write.key).push_back({column, 0});
  } else if (table.kind == TableKind::Table && is_mysql_family(write_dialect(table))) {
    write.identity = RowIdentity::WholeRow;
    for (int column = 0; column < width; ++column) {
      if (table.columns[column].generated != 's') write.key.push_back({column, 0});
    }
  }
}

void add_columns_used(const Plan& plan, ColumnSet& used) {
  if (const auto* project = plan->as<Project>()) {
    for (const Assignment& item : project->columns) {
      const bool is_passed = item.value->kind == ExprKind::Column && item.value->index == item.column.id;
      if (!is_passed) used.merge(columns_read(item.value));
    }
  } else {
    used.merge(columns_read(plan->op));
  }
  for (const Plan& input : plan->inputs) add_columns_used(input, used);
}

}  // namespace

ColumnSet columns_used(const Plan& plan, const std::vector<Target>& targets) {
  ColumnSet used;
  add_columns_used(plan, used);
  for (const Target& target : targets) used.merge(columns_read(target.value.expr));
  return used;
}

Relation scan_target(WriteBinding& state, const TablePtr& table, const PgQuery__RangeVar& node) {
  TablePtr scanned = table;
  // A plan would otherwise tell of values that the user cannot read.
  if (!state.binding.context.names.user().reads_freely(*state.table) && table->statistics) {
    auto stand_in = std::make_shared<Table>(*table);
    stand_in->statistics = std::make_shared<const TableStatistics>(
        TableStatistics{table->statistics->rows, table->statistics->pages, {}, {}, table->statistics->origin});
    scanned = std::move(stand_in);
    state.binding.keep_secret(Secrecy::Rows);
  }
  Relation relation = scan_relation(state.binding, scanned,
                                    node.alias != nullptr ? node.alias->aliasname : node.relname, node.location);
  relation.columns.resize(state.table->columns.size());
  relation.table = state.table;
  return relation;
}

ChangedTable bind_changed_table(WriteBinding& state, Scope& scope, const PgQuery__RangeVar& node, Right command,
                                std::span<const int> set_columns) {
  choose_identity(state, set_columns);
  if (node.inh == 0) state.write.table = without_children(state.write.table);
  Relation scan = scan_target(state, state.write.table, node);
  std::vector<Column> stored = scan.plan->output;
  state.write.target_item = scan.plan->as<Scan>()->item;
  FromItem item =
      add_relation(scope, protected_relation(state.binding, std::move(scan), command, state.reads_columns), node.alias);
  scope.visible = item.names;
  return {std::move(item), std::move(stored)};
}

NewRow place_assignments(WriteBinding& state, Scope& scope, Plan& plan, const ChangedTable& target,
                         std::span<const ColumnAssignment> assignments, const Expr& condition) {
  const Table& table = *state.table;
  NewRow row;
  for (const TableColumn& column : table.columns)
    row.push_back(column.generated == 's' ? nullptr : column_ref(target.stored[row.size()]));
  Project values{passed_on(plan->output)};
  for (const ColumnAssignment& assignment : assignments) {
    const TableColumn& column = table.columns[assignment.column];
    if (!assignment.value) {
      row[assignment.column] = known_default(table, assignment.column);
      state.write.updated.push_back({assignment.column, std::nullopt});
      continue;
    }
    const Expr value = condition ? case_when({condition, assignment.value, null_constant(column.type)}, column.type)
                                 : assignment.value;
    values.columns.push_back({state.binding.columns.make(column.type, column.name), value});
    row[assignment.column] = column_ref(values.columns.back().column);
    state.write.updated.push_back({assignment.column, state.place(row[assignment.column])});
  }
  plan = above(scope, plan, std::move(values));
  // A temporary table's row is replaced whole.
  for (int column = 0; !table.source && column < static_cast<int>(row.size()); ++column) {
    const auto sets_it = [&](const ColumnAssignment& assignment) { return assignment.column == column; };
    if (std::ranges::none_of(assignments, sets_it)) state.write.updated.push_back({column, state.place(row[column])});
  }
  return row;
}

void place_identity(WriteBinding& state, const Plan& plan, const ChangedTable& target) {
  BoundWrite& write = state.write;
  if (write.identity == RowIdentity::Key) {
    ColumnSet used = columns_used(plan, state.places);
    for (const ReadColumn& part : write.key) used.erase(target.stored[part.column].id);
    for (int column = 0; column < static_cast<int>(target.stored.size()); ++column) {
      if (used.contains(target.stored[column].id)) write.version.push_back({column, 0});
    }
  }
  // A temporary table's writer takes from these what a DELETE returns.
  if (!state.table->source && write.kind == WriteStatement::Kind::Delete && write.returning) {
    for (const int column : write.returning->stored) write.version.push_back({column, 0});
  }
  for (std::vector<ReadColumn>* columns : {&write.key, &write.version}) {
    for (ReadColumn& part : *columns) part.place = state.place(column_ref(target.stored[part.column]));
  }
}

}  // namespace sluice::binding
