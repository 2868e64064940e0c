#include <algorithm>
#include <utility>

#include "catalog/partitioning.h"
#include "catalog/view.h"
#include "sql/binding/expressions/xml.h"
#include "sql/binding/model/access.h"
#include "sql/binding/model/stored_sql.h"
#include "sql/binding/queries/native_call.h"
#include "sql/binding/queries/queries.h"
#include "sql/views.h"

namespace sluice::binding {
namespace {

// The tables of pg_catalog end in those of PostgreSQL's system columns that clients read.
std::size_t system_columns_of(const Table& table) {
  if (table.kind != TableKind::System) return 0;
  const auto own = std::find_if(table.columns.rbegin(), table.columns.rend(), [](const TableColumn& column) {
    return column.name != "xmin" && column.name != "tableoid";
  });
  return static_cast<std::size_t>(own - table.columns.rbegin());
}

// Stored SQL was checked when it was made, so a table that it cannot see is one whose grant is gone.
TablePtr find_table(Binding& binding, const PgQuery__RangeVar& node) {
  const NameResolver& names = binding.context.names;
  const TableName name = pg::table_name(node);
  const bool is_stored = binding.outer != nullptr;
  if (is_stored && !names.find_table(name.schema, name.name) && names.as_role("")->find_table(name.schema, name.name))
    throw SqlError(SqlState::InsufficientPrivilege, "permission denied for table {}", name.name);
  return resolve_table(name, names);
}

bool is_expanded(Binding& binding, const Table& table) {
  if (!table.view || binding.describes != nullptr) return false;
  return table.kind == TableKind::View || why_unreadable(table) != nullptr ||
         binding.outermost().hints.has(HintKind::NoCache);
}

FromItem bind_named_item(Scope& scope, const PgQuery__RangeVar& node) {
  if (!pg::given(node.schemaname)) {
    if (std::optional<Relation> common = scan_common_table(scope, node.relname, node.location)) {
      return add_relation(scope, std::move(*common), node.alias);
    }
  }
  return bind_table(scope, node);
}

FromItem bind_derived_table(Scope& scope, const PgQuery__RangeSubselect& node) {
  Subquery query = bind_select(scope.binding, &scope, *node.subquery->select_stmt);
  return add_relation(scope, {"", std::move(query.targets), query.plan}, node.alias);
}

FromItem bind_by_kind(Scope& scope, const pg::Node& node, const Namespace& lateral) {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_RANGE_VAR: return bind_named_item(scope, *node.range_var);
    case PG_QUERY__NODE__NODE_JOIN_EXPR: return bind_join(scope, *node.join_expr, lateral);
    case PG_QUERY__NODE__NODE_RANGE_SUBSELECT: {
      const Override visible(scope.visible, node.range_subselect->lateral != 0 ? lateral : Namespace());
      return bind_derived_table(scope, *node.range_subselect);
    }
    case PG_QUERY__NODE__NODE_RANGE_FUNCTION: {
      if (const PgQuery__FuncCall* call = lone_native_call(*node.range_function))
        return bind_native_call(scope, *node.range_function, *call);
      const Override visible(scope.visible, lateral);
      return bind_from_function(scope, *node.range_function);
    }
    case PG_QUERY__NODE__NODE_RANGE_TABLE_SAMPLE: {
      FromItem item = bind_named_item(scope, *node.range_table_sample->relation->range_var);
      const Override visible(scope.visible, lateral);
      item.plan = sampled(scope, item, *node.range_table_sample);
      return item;
    }
    default: {
      const Override visible(scope.visible, lateral);
      return bind_xml_table(scope, *node.range_table_func);
    }
  }
}

}  // namespace

Relation scan_relation(Binding& binding, const TablePtr& table, const std::string& alias, int offset) {
  Scan scan{table, alias, {}, {}, binding.hints.add_table(offset)};
  Relation relation{table->name, {}, nullptr, table};
  for (const TableColumn& column : table->columns) {
    const int position = static_cast<int>(scan.columns.size());
    scan.columns.push_back(binding.columns.make(column.type, column.name));
    scan.positions.push_back(position);
    relation.columns.push_back({column.name, {column_ref(scan.columns.back())}, table->oid, position + 1});
  }
  relation.plan = make_plan(std::move(scan));
  relation.hide_last_columns(system_columns_of(*table));
  return relation;
}

FromItem add_relation(Scope& scope, Relation relation, const PgQuery__Alias* alias) {
  if (alias != nullptr) {
    relation.name = alias->aliasname;
    relation.aliased = true;
    if (alias->n_colnames > relation.columns.size()) {
      throw SqlError(SqlState::InvalidColumnReference, "table {} has {} columns available but {} columns specified",
                     quoted(relation.name), relation.columns.size(), alias->n_colnames);
    }
    for (std::size_t index = 0; index < alias->n_colnames; ++index) {
      relation.columns[index].name = alias->colnames[index]->string->sval;
    }
  }
  for (const Column& column : relation.plan->output) scope.input.insert(column.id);
  const auto& added = scope.relations.emplace_back(std::make_shared<Relation>(std::move(relation)));
  return {added->plan, {{added}}};
}

FromItem bind_table(Scope& scope, const PgQuery__RangeVar& node, bool is_copied) {
  Binding& binding = scope.binding;
  const TablePtr table = find_table(binding, node);
  if (binding.describes != nullptr) {
    (*binding.describes)(
        {table, static_cast<std::size_t>(node.location), pg::given(node.schemaname), node.alias != nullptr});
  }
  if (table->partitioning && table->partitioning->problem)
    throw SqlError(*table->partitioning->problem).at(node.location);
  TablePtr read = readable_table(binding, table);
  if (node.inh == 0 || (is_copied && (table->kind == TableKind::Table || table->kind == TableKind::Parent)))
    read = without_children(read);
  const std::string alias = node.alias != nullptr ? node.alias->aliasname : node.relname;
  Relation relation = is_expanded(binding, *table) ? expand_view(binding, table, node.location)
                                                   : scan_relation(binding, read, alias, node.location);
  relation.table = table;
  return add_relation(scope, protected_relation(binding, std::move(relation), Right::Select), node.alias);
}

FromItem bind_from_item(Scope& scope, const pg::Node& node, const Namespace& lateral) {
  HintTargets& hints = scope.binding.hints;
  const std::size_t mark = hints.mark();
  FromItem item = bind_by_kind(scope, node, lateral);
  item.for_hints.tables = hints.tables_since(mark);
  hints.add_from_item(mark, item.for_hints);
  if (node.node_case != PG_QUERY__NODE__NODE_JOIN_EXPR) {
    scope.named_items.push_back({item.names.front().relation->name, item.for_hints.tables});
  }
  return item;
}

}  // namespace sluice::binding
