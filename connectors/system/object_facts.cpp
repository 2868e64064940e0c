#include <algorithm>
#include <set>

#include "connectors/system/builtin_objects.h"
#include "connectors/system/catalog_view.h"
#include "connectors/system/object_ids.h"
#include "core/error.h"

namespace sluice {
namespace {

// The objects that are described by a noun and their name.
struct NamedClass {
  std::string_view catalog;
  std::string_view noun;
  ObjectKind kind;
  std::optional<TypeId> name_type = std::nullopt;  // without one, the bare name is shown
};

constexpr NamedClass kNamedClasses[] = {
    {"pg_type", "type", ObjectKind::Type, TypeId::RegType},
    {"pg_proc", "function", ObjectKind::Function, TypeId::RegProcedure},
    {"pg_operator", "operator", ObjectKind::Operator, TypeId::RegOperator},
    {"pg_namespace", "schema", ObjectKind::Schema},
    {"pg_authid", "role", ObjectKind::Role},
    {"pg_database", "database", ObjectKind::Database},
    {"pg_tablespace", "tablespace", ObjectKind::Tablespace},
    {"pg_language", "language", ObjectKind::Language},
};

std::string describe_table(const CatalogView& view, const Table& table) {
  const char kind = view.relation_kind(table);
  const char* stored = kind == 'm' ? "materialized view" : "table";
  return fmt::format("{} {}", kind == 'v' ? "view" : stored, view.name_of(TypeId::RegClass, table.oid));
}

std::optional<std::string> describe_relation(const CatalogView& view, Oid oid, int column) {
  if (!view.bare_name(ObjectKind::Relation, oid)) return std::nullopt;
  const Table* table = view.table_by_oid(oid);
  std::string whole = table != nullptr ? describe_table(view, *table) : "index " + view.name_of(TypeId::RegClass, oid);
  if (column == 0) return whole;
  const std::optional<std::string> name = view.column_name(oid, column);
  if (!name || (table != nullptr && !view.sees(*table, table->columns[column - 1]))) return std::nullopt;
  return fmt::format("column {} of {}", *name, whole);
}

}  // namespace

std::vector<std::string> CatalogView::foreign_objects(ForeignKind kind) const {
  if (!user().admin) return {};
  if (kind == ForeignKind::Server) {
    std::vector<std::string> servers;
    for (const auto& source : scope_.config->sources) servers.push_back(source->name);
    return servers;
  }
  std::set<std::string> wrappers = {"sluice"};
  for (const auto& entry : scope_.config->model->servers) wrappers.insert(entry.second.wrapper);
  return {wrappers.begin(), wrappers.end()};
}

std::optional<Oid> CatalogView::find_foreign_object(ForeignKind kind, std::string_view name) const {
  const std::vector<std::string> names = foreign_objects(kind);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return kFirstDetailOid + static_cast<Oid>(found - names.begin());
}

// Only an admin can import from a server, or make one with a wrapper.
std::optional<bool> CatalogView::may_use(Oid role, ForeignKind kind, Oid oid) const {
  if (oid < kFirstDetailOid || oid - kFirstDetailOid >= foreign_objects(kind).size()) return std::nullopt;
  const std::optional<User> asked = role_by_oid(role);
  return asked && asked->admin;
}

std::optional<bool> CatalogView::is_ordered_index(Oid oid) const {
  const Index* index = index_by_oid(oid).index;
  return index != nullptr ? std::optional(index->ordered) : std::nullopt;
}

bool CatalogView::is_operator_class(Oid oid) const {
  return oid != 0 && std::ranges::any_of(builtin_types(),
                                         [&](const TypeInfo& info) { return operator_class_oid({info.id}) == oid; });
}

std::optional<std::string> CatalogView::describe_object(Oid catalog, Oid oid, int column) const {
  if (catalog == 0 && oid == 0) return std::nullopt;
  const SystemTables::Relation* listing = system_.find(catalog);
  if (listing == nullptr) throw SqlError(SqlState::InternalError, "unrecognized object class: {}", catalog);
  const std::string& listed_in = listing->table->name;
  if (listed_in == "pg_class") return describe_relation(*this, oid, column);
  if (listed_in == "pg_extension")
    return oid == kExtensionOid ? std::optional<std::string>("extension sluice") : std::nullopt;
  if (listed_in == "pg_rewrite") {
    const Table* view = table_by_oid(rule_counterpart(oid));
    if (view == nullptr || !view->view) return std::nullopt;
    return "rule _RETURN on " + describe_table(*this, *view);
  }
  if (listed_in == "pg_constraint") {
    if (!constraint_definition(oid)) return std::nullopt;
    const Part part = part_by_oid(oid);
    return fmt::format("constraint {} on {}", part.index != nullptr ? part.index->name : part.foreign_key->name,
                       describe_table(*this, *part.table));
  }
  const auto* named = std::ranges::find(kNamedClasses, listed_in, &NamedClass::catalog);
  if (named == std::end(kNamedClasses)) throw unsupported("pg_describe_object for " + listed_in);
  const std::optional<std::string> bare = bare_name(named->kind, oid);
  if (!bare) return std::nullopt;
  return fmt::format("{} {}", named->noun, named->name_type ? name_of(*named->name_type, oid) : *bare);
}

}  // namespace sluice
