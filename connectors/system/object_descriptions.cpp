#include <algorithm>

#include "catalog/statistics.h"
#include "connectors/driver/description.h"
#include "connectors/system/builtin_objects.h"
#include "connectors/system/catalog_view.h"
#include "core/error.h"
#include "core/text/identifier.h"

namespace sluice {
namespace {

constexpr std::int64_t kPageBytes = 8192;

std::string column_list(const Table& table, const std::vector<int>& columns) {
  std::string list;
  for (const int column : columns) list += (list.empty() ? "" : ", ") + quote_identifier(table.columns[column].name);
  return list;
}

std::string action_clause(std::string_view event, char action) {
  return action == kNoAction ? "" : fmt::format(" ON {} {}", event, referential_action_name(action));
}

std::string argument_list(const Routine& routine, bool with_defaults) {
  const std::vector<std::string_view> declarations = parameter_declarations(routine);
  const bool variadic = routine.function != nullptr && routine.function->has(Variadic);
  std::string list;
  for (std::size_t index = 0; index < routine.parameters.size(); ++index) {
    if (index > 0) list += ", ";
    if (variadic && index + 1 == routine.parameters.size()) list += "VARIADIC ";
    const std::string_view declaration = declarations.empty() ? "" : declarations[index];
    const std::size_t equals = declaration.find('=');
    if (!declaration.empty()) list += quote_identifier(declaration.substr(0, equals)) + ' ';
    list += type_name(routine.parameters[index]);
    if (with_defaults && equals != std::string_view::npos)
      list.append(" DEFAULT ").append(declaration.substr(equals + 1));
  }
  return list;
}

std::int64_t bytes_of(const TableStatistics* statistics) {
  return statistics != nullptr ? static_cast<std::int64_t>(statistics->pages.value_or(0)) * kPageBytes : 0;
}

}  // namespace

std::string CatalogView::index_definition(const Table& table, const Index& index, bool always_qualified) const {
  const std::string schema = always_qualified || !finds_table(table) ? quote_identifier(table.schema) + '.' : "";
  return fmt::format("CREATE {}INDEX {} ON {}{} USING {} ({})", index.unique ? "UNIQUE " : "",
                     quote_identifier(index.name), schema, quote_identifier(table.name),
                     index.ordered ? "btree" : "hash", column_list(table, index.columns));
}

std::optional<std::string> CatalogView::constraint_definition(Oid oid) const {
  const auto [table, index, key] = part_by_oid(oid);
  if (index != nullptr && index->constraint_oid == oid) {
    return fmt::format("{} ({})", index->primary ? "PRIMARY KEY" : "UNIQUE", column_list(*table, index->columns));
  }
  const Table* target = key != nullptr ? table_by_oid(key->target_table) : nullptr;
  if (target == nullptr) return std::nullopt;
  return fmt::format("FOREIGN KEY ({}) REFERENCES {}({}){}{}", column_list(*table, key->columns),
                     name_of(TypeId::RegClass, target->oid), column_list(*target, key->target_columns),
                     action_clause("UPDATE", key->on_update), action_clause("DELETE", key->on_delete));
}

std::optional<std::string> CatalogView::definition(Definition kind, Oid oid) const {
  if (kind == Definition::Constraint) return constraint_definition(oid);
  if (kind == Definition::Index || kind == Definition::PrettyIndex) {
    const Part part = index_by_oid(oid);
    if (part.index == nullptr) return std::nullopt;
    return index_definition(*part.table, *part.index, kind == Definition::Index);
  }
  if (kind == Definition::View) {
    const Table* table = table_by_oid(oid);
    return table != nullptr && relation_kind(*table) != 'r' ? view_definition(*table) : std::nullopt;
  }
  const Routine* routine = routine_by_oid(builtin_functions(), oid);
  if (routine == nullptr) return std::nullopt;
  if (kind == Definition::FunctionResult) return (returns_set(*routine) ? "SETOF " : "") + type_name(routine->result);
  return argument_list(*routine, kind == Definition::FunctionArguments);
}

std::optional<std::string> CatalogView::column_name(Oid relation, int column) const {
  if (column < 1) return std::nullopt;
  if (const Table* table = table_by_oid(relation)) {
    if (column <= std::ssize(listed_columns(*table))) return table->columns[column - 1].name;
  } else if (const Part part = index_by_oid(relation); part.index != nullptr) {
    if (column <= std::ssize(part.index->columns)) return part.table->columns[part.index->columns[column - 1]].name;
  }
  return std::nullopt;
}

std::optional<int> CatalogView::column_number(Oid relation, std::string_view name) const {
  for (int column = 1; const std::optional<std::string> candidate = column_name(relation, column); ++column) {
    if (candidate == name) return column;
  }
  return std::nullopt;
}

std::optional<std::string> CatalogView::comment(Oid relation, int column) const {
  const Table* table = table_by_oid(relation);
  for (const Schema* schema : schemas_) {
    if (schema->oid == relation && column == 0 && !schema->comment.empty()) return schema->comment;
  }
  if (table == nullptr || column < 0 || column > std::ssize(table->columns)) return std::nullopt;
  if (column > 0 && !sees(*table, table->columns[column - 1])) return std::nullopt;
  const std::string& text = column == 0 ? table->comment : table->columns[column - 1].comment;
  return text.empty() ? std::nullopt : std::optional(text);
}

std::optional<std::int64_t> CatalogView::relation_bytes(Oid relation) const {
  if (const Table* table = table_by_oid(relation)) return bytes_of(statistics_of(*table));
  return index_by_oid(relation).index != nullptr ? std::optional<std::int64_t>(0) : std::nullopt;
}

std::int64_t CatalogView::database_bytes() const {
  std::int64_t total = 0;
  for (const Schema* schema : schemas_) {
    for (const auto& entry : schema->tables) total += sees(*entry.second) ? bytes_of(statistics_of(*entry.second)) : 0;
  }
  return total;
}

}  // namespace sluice
