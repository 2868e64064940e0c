#include <algorithm>
#include <span>

#include "sql/binding/expressions/expressions.h"
#include "sql/binding/types/records.h"

namespace sluice::binding {
namespace {

// A relation, with the level that it belongs to.
struct Located {
  Scope* owner = nullptr;
  const VisibleRelation* entry = nullptr;
};

SqlError invalid_reference(SqlState state, const std::string& table) {
  return {state, "invalid reference to FROM-clause entry for table {}", quoted(table)};
}

void check_referable(const VisibleRelation& entry, int offset) {
  if (entry.referable) return;
  throw invalid_reference(SqlState::InvalidColumnReference, entry.relation->name)
      .with_detail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.")
      .at(offset);
}

// Each reference is a node of its own, by which a grouping error finds its position.
Target refer_to(const Target& column, Scope& owner, const Scope& user, int offset) {
  owner.binding.check_readable(column, offset);
  Target target = column;
  target.value = {make_expr(*column.value.expr), offset};
  owner.references.push_back({target.value.expr, offset, &owner != &user});
  return target;
}

const Target* find_column(const Relation& relation, const std::string& name, const Target* found, int offset) {
  for (const std::vector<Target>* columns : {&relation.columns, &relation.hidden_columns}) {
    for (const Target& column : *columns) {
      if (column.name != name) continue;
      if (found != nullptr) {
        throw SqlError(SqlState::AmbiguousColumn, "column reference {} is ambiguous", quoted(name)).at(offset);
      }
      found = &column;
    }
  }
  return found;
}

const Target* find_column(const Scope& scope, const std::string& name, int offset) {
  const Target* found = nullptr;
  for (const VisibleRelation& entry : scope.visible) {
    if (!entry.columns_visible) continue;
    const Target* before = std::exchange(found, find_column(*entry.relation, name, found, offset));
    if (found != before) check_referable(entry, offset);
  }
  return found;
}

bool has_name(const Relation& relation, std::span<const std::string> name) {
  if (relation.name != name.back()) return false;
  if (name.size() == 1) return true;
  const std::string& schema = name[name.size() - 2];
  return relation.table && !relation.aliased &&
         (relation.table->schema == schema || (schema == "pg_temp" && relation.table->kind == TableKind::Temporary));
}

Located find_relation(Scope& scope, std::span<const std::string> name, int offset) {
  for (Scope* level = &scope; level != nullptr; level = level->parent) {
    const VisibleRelation* found = nullptr;
    for (const VisibleRelation& entry : level->visible) {
      if (!has_name(*entry.relation, name)) continue;
      if (found != nullptr) {
        throw SqlError(SqlState::AmbiguousAlias, "table reference {} is ambiguous", quoted(name.back())).at(offset);
      }
      check_referable(entry, offset);
      found = &entry;
    }
    if (found != nullptr) return {level, found};
  }
  return {};
}

SqlError missing_relation(const Scope& scope, const std::string& name) {
  for (const Scope* level = &scope; level != nullptr; level = level->parent) {
    for (const auto& relation : level->relations) {
      if (relation->name == name) {
        return invalid_reference(SqlState::UndefinedTable, name)
            .with_hint(
                fmt::format("There is an entry for table {}, but it cannot be referenced from this part of the query.",
                            quoted(name)));
      }
      if (relation->table && relation->table->name == name) {
        return invalid_reference(SqlState::UndefinedTable, name)
            .with_hint(fmt::format("Perhaps you meant to reference the table alias {}.", quoted(relation->name)));
      }
    }
  }
  return {SqlState::UndefinedTable, "missing FROM-clause entry for table {}", quoted(name)};
}

// The relation that all but the last of the names stand for.
Located resolve_qualifier(Scope& scope, std::span<const std::string> names, int offset) {
  if (names.size() > 4) throw pg::too_many_dotted_names(names).at(offset);
  if (names.size() == 4 && names.front() != scope.binding.context.names.database_name())
    throw pg::in_another_database(pg::dotted(names)).at(offset);
  const std::span<const std::string> qualifier = names.first(names.size() - 1);
  const Located found = find_relation(scope, qualifier, offset);
  if (found.entry == nullptr) throw missing_relation(scope, qualifier.back()).at(offset);
  return found;
}

std::vector<Target> all_columns(const Located& located, const Scope& user, int offset) {
  std::vector<Target> columns;
  for (const Target& column : located.entry->relation->columns) {
    columns.push_back(refer_to(column, *located.owner, user, offset));
  }
  return columns;
}

// The row of a table is of the table's own type, whatever an alias calls its columns.
Expr with_row_type(const Expr& row, const Relation& relation, const NameResolver& names) {
  const std::optional<Type> type =
      relation.table ? names.find_type(relation.table->schema, relation.table->name) : std::nullopt;
  const bool fits = type && has_fields(*type) && type->detail->fields.size() == row->arguments.size();
  return fits ? call(*row->function, row->arguments, *type) : row;
}

Operand whole_row(const Located& located, Scope& user, int offset) {
  Relation& relation = *located.entry->relation;
  const std::vector<Target> columns = all_columns(located, user, offset);
  if (relation.scalar) return columns.front().value;
  const Expr row = with_row_type(record_from(columns), relation, user.binding.context.names);
  if (!relation.nullable) return {row, offset};
  if (!relation.presence) {
    relation.presence = user.binding.columns.make(types::Bool, "present");
    located.owner->input.insert(relation.presence->id);
  }
  return {case_when({column_ref(*relation.presence), row, null_constant(row->type)}, row->type), offset};
}

SqlError undefined_column(std::span<const std::string> names, int offset) {
  const std::string text = names.size() == 1 ? quoted(names.back()) : pg::dotted(names.last(2));
  return SqlError(SqlState::UndefinedColumn, "column {} does not exist", text).at(offset);
}

// PostgreSQL has these for every table, so their names are no mistake.
void refuse_system_column(const Relation& relation, const std::string& name, int offset) {
  constexpr std::string_view kSystemColumns[] = {"ctid", "tableoid", "xmin", "xmax", "cmin", "cmax"};
  if (relation.table && relation.table->kind != TableKind::View && std::ranges::count(kSystemColumns, name) != 0)
    throw unsupported("the system column " + name).at(offset);
}

bool ends_in_star(pg::Nodes nodes) { return nodes.back()->node_case == PG_QUERY__NODE__NODE_A_STAR; }

std::vector<Target> expand_all_relations(Scope& scope, int offset) {
  if (scope.visible.empty()) {
    throw SqlError(SqlState::SyntaxError, "SELECT * with no tables specified is not valid").at(offset);
  }
  std::vector<Target> columns;
  for (const VisibleRelation& entry : scope.visible) {
    if (!entry.columns_visible) continue;
    for (Target& column : all_columns({&scope, &entry}, scope, offset)) columns.push_back(std::move(column));
  }
  return columns;
}

}  // namespace

Operand bind_column_reference(Scope& scope, const PgQuery__ColumnRef& reference) {
  const pg::Nodes fields(reference.fields, reference.n_fields);
  const std::vector<std::string> names = pg::names_of(fields);
  const int offset = reference.location;
  if (names.size() == 1) {
    for (Scope* level = &scope; level != nullptr; level = level->parent) {
      if (const Target* column = find_column(*level, names.front(), offset)) {
        return refer_to(*column, *level, scope, offset).value;
      }
    }
    const Located relation = find_relation(scope, names, offset);
    if (relation.entry != nullptr) return whole_row(relation, scope, offset);
    for (const VisibleRelation& entry : scope.visible) refuse_system_column(*entry.relation, names.front(), offset);
    throw undefined_column(names, offset);
  }
  const Located relation = resolve_qualifier(scope, names, offset);
  if (ends_in_star(fields)) return whole_row(relation, scope, offset);
  const Target* column = find_column(*relation.entry->relation, names.back(), nullptr, offset);
  if (column != nullptr) return refer_to(*column, *relation.owner, scope, offset).value;
  refuse_system_column(*relation.entry->relation, names.back(), offset);
  const Relation& named = *relation.entry->relation;
  refuse_call_as_field(names.back(), named.scalar ? named.columns.front().value.type() : types::Record, offset);
  throw undefined_column(names, offset);
}

bool is_input_column(Scope& scope, const std::string& name, int offset) {
  return find_column(scope, name, offset) != nullptr;
}

std::optional<std::vector<Target>> expand_star(Scope& scope, const pg::Node& node) {
  if (node.node_case == PG_QUERY__NODE__NODE_COLUMN_REF) {
    const pg::Nodes fields(node.column_ref->fields, node.column_ref->n_fields);
    const int offset = node.column_ref->location;
    if (!ends_in_star(fields)) return std::nullopt;
    if (fields.size() == 1) return expand_all_relations(scope, offset);
    return all_columns(resolve_qualifier(scope, pg::names_of(fields), offset), scope, offset);
  }
  if (node.node_case != PG_QUERY__NODE__NODE_A_INDIRECTION) return std::nullopt;
  const pg::Nodes steps(node.a_indirection->indirection, node.a_indirection->n_indirection);
  if (!ends_in_star(steps)) return std::nullopt;
  const Operand record = bind_indirection(scope, *node.a_indirection->arg, steps.first(steps.size() - 1));
  if (!has_fields(record.type())) {
    throw SqlError(SqlState::WrongObjectType, "type {} is not composite", type_name(record.type()));
  }
  return fields_of(record);
}

}  // namespace sluice::binding
