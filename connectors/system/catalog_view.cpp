#include "connectors/system/catalog_view.h"

#include <algorithm>

#include "connectors/system/object_ids.h"
#include "core/error.h"
#include "core/text/identifier.h"
#include "pushdown/source_profile.h"

namespace sluice {
namespace {

void require_loaded(const Schema& schema) {
  if (!schema.load_error.empty()) throw SqlError(SqlState::SourceUnreachable, "{}", schema.load_error);
}

SqlError ambiguous(std::string_view kind, std::string_view name, const Schema& one, const Schema& other) {
  return SqlError(SqlState::AmbiguousAlias, "{} {} is ambiguous: it could be {}.{} or {}.{}", kind, quoted(name),
                  one.name, name, other.name, name)
      .with_hint("Qualify the name with its schema, or set search_path.");
}

Type row_type_of(const Table& table) {
  TypeDetail detail;
  detail.oid = row_type_counterpart(table.oid);
  detail.schema = table.schema;
  detail.name = table.name;
  for (const TableColumn& column : listed_columns(table)) detail.fields.push_back({column.name, column.type});
  return {.id = TypeId::Record, .detail = intern(std::move(detail))};
}

}  // namespace

std::shared_ptr<const SessionCatalog> make_session_catalog(SystemTables& system, CatalogScope scope) {
  return std::make_shared<CatalogView>(system, std::move(scope));
}

std::span<const TableColumn> listed_columns(const Table& table) {
  const bool has_hidden = table.kind == TableKind::System && table.columns.back().name == "tableoid";
  return std::span(table.columns).first(table.columns.size() - (has_hidden ? 2 : 0));
}

std::string catalog_name_of(Type type) {
  return (type.is_array ? "_" : "") + (type.detail != nullptr ? type.detail->name : std::string(info_of(type.id).name));
}

CatalogView::CatalogView(SystemTables& system, CatalogScope scope) : system_(system), scope_(std::move(scope)) {
  temporary_.oid = kTemporarySchemaOid;
  temporary_.name = kTemporarySchema;
  for (const TablePtr& table : scope_.temporary_tables) {
    temporary_.tables.emplace(table->name, table);
    add_parts(*table, temporary_parts_);
  }
  for (const Schema& schema : system_.schemas()) schemas_.push_back(&schema);
  for (const auto& schema : scope_.catalog->schemas()) {
    if (scope_.user->may_use_schema(schema->name)) schemas_.push_back(schema.get());
  }
  set_path();
}

void CatalogView::set_path() {
  const auto append = [this](const Schema* schema) {
    const bool exists = schema != nullptr && (schema != &temporary_ || temporary_schema() != 0);
    if (!exists || std::find(path_.begin(), path_.end(), schema) != path_.end()) return false;
    path_.push_back(schema);
    return true;
  };
  if (scope_.search_path) {
    for (const std::string& name : split_identifiers(*scope_.search_path, ',').value_or(std::vector<std::string>())) {
      append(find_schema(name == "$user" ? user_name() : name));
    }
  } else {
    append(find_schema("public"));
    std::copy_if(schemas_.begin() + std::ssize(system_.schemas()), schemas_.end(), std::back_inserter(path_),
                 [](const Schema* schema) { return schema->searched_by_default && schema->name != "public"; });
  }
  for (const Schema* implicit : {schemas_.front(), static_cast<const Schema*>(&temporary_)}) {
    if (!append(implicit)) continue;
    std::rotate(path_.begin(), path_.end() - 1, path_.end());
    ++implicit_schemas_;
  }
  for (const Schema* schema : path_) path_names_.push_back(schema->name);
}

std::span<const std::string> CatalogView::schemas_in_path(bool with_implicit) const {
  return std::span(path_names_).subspan(with_implicit ? 0 : implicit_schemas_);
}

const Schema* CatalogView::find_schema(std::string_view name) const {
  if (name == kTemporarySchema) return &temporary_;
  const auto found =
      std::find_if(schemas_.begin(), schemas_.end(), [&](const Schema* schema) { return schema->name == name; });
  return found != schemas_.end() ? *found : nullptr;
}

std::vector<const Function*> CatalogView::source_functions(std::string_view schema, std::string_view name) const {
  const Schema* found = find_schema(schema);
  if (found == nullptr || !found->source || found->source->capabilities_file.empty()) return {};
  return sluice::source_functions(*found->source, name);
}

template <class Holds>
std::pair<const Schema*, const Schema*> CatalogView::search(Holds holds) const {
  const auto first = std::find_if(path_.begin(), path_.end(), holds);
  if (first == path_.end()) return {};
  if (scope_.search_path || first < path_.begin() + static_cast<std::ptrdiff_t>(implicit_schemas_)) return {*first, {}};
  const auto second = std::find_if(first + 1, path_.end(), holds);
  return {*first, second != path_.end() ? *second : nullptr};
}

TablePtr CatalogView::table_in(const Schema& schema, std::string_view name) const {
  const auto found = schema.tables.find(name);
  return found != schema.tables.end() && sees(*found->second) ? found->second : nullptr;
}

TablePtr CatalogView::find_table(std::string_view schema, std::string_view name) const {
  if (!schema.empty()) {
    const Schema* named = find_schema(schema);
    if (named == nullptr) return nullptr;
    require_loaded(*named);
    return table_in(*named, name);
  }
  const auto [first, second] = search([&](const Schema* candidate) {
    if (scope_.search_path) require_loaded(*candidate);
    return table_in(*candidate, name) != nullptr;
  });
  if (second != nullptr) throw ambiguous("relation", name, *first, *second);
  if (first != nullptr) return table_in(*first, name);
  for (const Schema* candidate : path_) require_loaded(*candidate);
  return nullptr;
}

bool CatalogView::finds_table(const Table& table) const {
  const auto [first, second] =
      search([&](const Schema* schema) { return schema->name == table.schema || table_in(*schema, table.name); });
  return first != nullptr && second == nullptr && first->name == table.schema;
}

std::optional<Type> CatalogView::type_in(const Schema& schema, std::string_view name) const {
  std::optional<Type> builtin;
  if (schema.oid == kCatalogSchemaOid) builtin = builtin_type(name);
  if (schema.oid == kInformationSchemaOid) builtin = information_schema_domain(name);
  if (builtin) return builtin;
  for (const Type type : schema.types) {
    if (type.detail->name == name) return type;
    if (name.starts_with('_') && type.detail->name == name.substr(1)) return array_of(type);
  }
  const TablePtr table = table_in(schema, name);
  return table ? std::optional(row_type_of(*table)) : std::nullopt;
}

std::optional<Type> CatalogView::find_type(std::string_view schema, std::string_view name) const {
  if (!schema.empty()) {
    const Schema* named = find_schema(schema);
    return named != nullptr ? type_in(*named, name) : std::nullopt;
  }
  // A temporary table named like a built-in type does not hide it.
  if (const std::optional<Type> builtin = builtin_type(name)) return builtin;
  const auto [first, second] = search([&](const Schema* candidate) { return type_in(*candidate, name).has_value(); });
  if (second != nullptr) throw ambiguous("type", name, *first, *second);
  return first != nullptr ? type_in(*first, name) : std::nullopt;
}

bool CatalogView::finds_type(const TypeDetail& type) const {
  const auto [first, second] = search([&](const Schema* schema) { return type_in(*schema, type.name).has_value(); });
  return first != nullptr && second == nullptr && first->name == type.schema;
}

const Table* CatalogView::table_by_oid(Oid oid) const {
  if (const TablePtr table = scope_.catalog->find_table(oid)) return sees(*table) ? table.get() : nullptr;
  if (const SystemTables::Relation* relation = system_.find(oid)) return relation->table.get();
  for (const TablePtr& table : scope_.temporary_tables) {
    if (table->oid == oid) return table.get();
  }
  return nullptr;
}

std::optional<Type> CatalogView::type_by_oid(Oid oid) const {
  if (const std::optional<Type> builtin = builtin_type(oid)) return builtin;
  for (const Schema* schema : schemas_) {
    for (const Type type : schema->types) {
      if (type.detail->oid == oid) return type;
      if (type.detail->array_oid == oid && oid != 0) return array_of(type);
    }
  }
  const Table* table = table_by_oid(row_type_counterpart(oid));
  if (table != nullptr) return row_type_of(*table);
  for (const auto& entry : borrowed_types()) {
    if (entry.first.detail->oid == oid) return entry.first;
    if (entry.first.detail->array_oid == oid && oid != 0) return array_of(entry.first);
  }
  return std::nullopt;
}

void CatalogView::add_parts(const Table& table, Parts& parts) {
  for (const Index& index : table.indexes) {
    if (index.oid != 0) parts[index.oid] = {&table, &index};
    if (index.constraint_oid != 0) parts[index.constraint_oid] = {&table, &index};
  }
  for (const ForeignKey& key : table.foreign_keys) parts[key.oid] = {&table, nullptr, &key};
}

CatalogView::Part CatalogView::part_by_oid(Oid oid) const {
  std::call_once(parts_found_, [this] {
    parts_ =
        std::static_pointer_cast<const Parts>(system_.cached(scope_.catalog->version(), scope_.catalog, "", [this] {
          auto parts = std::make_shared<Parts>();
          for (const auto& schema : scope_.catalog->schemas()) {
            for (const auto& entry : schema->tables) add_parts(*entry.second, *parts);
          }
          return parts;
        }));
  });
  for (const Parts* parts : {parts_.get(), &temporary_parts_}) {
    const auto found = parts->find(oid);
    if (found != parts->end() && sees(*found->second.table)) return found->second;
  }
  return {};
}

CatalogView::Part CatalogView::index_by_oid(Oid oid) const {
  const Part part = part_by_oid(oid);
  return part.index != nullptr && part.index->oid == oid ? part : Part{};
}

// Every name leads to the same database, so "postgres" is one too. It is listed because every PostgreSQL has it, and
// tools offer it by default and look up its row by name, as DBeaver does.
std::vector<NamedOid> CatalogView::databases() const {
  std::vector<NamedOid> databases = {{kMaintenanceDatabaseOid, "postgres"}};
  if (scope_.database != databases[0].name) databases.push_back({kDatabaseOid, scope_.database});
  return databases;
}

char CatalogView::relation_kind(const Table& table) const {
  switch (table.kind) {
    case TableKind::System: return system_.find(table.oid)->kind;
    case TableKind::View: return 'v';
    case TableKind::MaterializedView: return 'm';
    // How a source partitions a table or where it keeps it is not seen from here.
    default: return 'r';
  }
}

}  // namespace sluice
