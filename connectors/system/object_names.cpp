#include <algorithm>

#include "connectors/system/builtin_objects.h"
#include "connectors/system/catalog_view.h"
#include "connectors/system/object_ids.h"
#include "core/error.h"
#include "core/scalar_text.h"
#include "core/text/identifier.h"
#include "sql/binder.h"

namespace sluice {
namespace {

// For the kinds that have few objects and no schema.
std::vector<NamedOid> objects_of(const CatalogView& view, ObjectKind kind) {
  std::vector<NamedOid> objects;
  if (kind == ObjectKind::Database) return view.databases();
  if (kind == ObjectKind::Tablespace) return {{kTablespaceOid, "pg_default"}};
  if (kind == ObjectKind::Language) return {{kInternalLanguageOid, "internal"}};
  if (kind == ObjectKind::Role) {
    for (const Role& role : view.roles()) objects.push_back({role.oid, role.name});
  } else if (kind == ObjectKind::Collation) {
    for (const CollationEntry& entry : builtin_collations()) objects.push_back({entry.oid, entry.name});
  } else if (kind == ObjectKind::Schema) {
    for (const Schema* schema : view.schemas()) objects.push_back({schema->oid, schema->name});
    if (view.temporary_schema() != 0) objects.push_back({kTemporarySchemaOid, kTemporarySchema});
  }
  return objects;
}

ObjectKind kind_named_by(TypeId id) {
  switch (id) {
    case TypeId::RegClass: return ObjectKind::Relation;
    case TypeId::RegType: return ObjectKind::Type;
    case TypeId::RegProc:
    case TypeId::RegProcedure: return ObjectKind::Function;
    case TypeId::RegNamespace: return ObjectKind::Schema;
    case TypeId::RegRole: return ObjectKind::Role;
    default: return ObjectKind::Operator;
  }
}

std::span<const Routine> routines_of(ObjectKind kind) {
  return kind == ObjectKind::Function ? builtin_functions() : builtin_operators();
}

const Domain* domain_by_oid(Oid oid) {
  const auto* found =
      std::find_if(std::begin(kDomains), std::end(kDomains), [&](const Domain& one) { return one.oid == oid; });
  return found != std::end(kDomains) ? found : nullptr;
}

std::string qualified(std::string_view schema, std::string_view name, bool visible) {
  return visible ? quote_identifier(name) : quote_identifier(schema) + '.' + quote_identifier(name);
}

// Splits at the commas outside parentheses: "int4, numeric(5,2)". An operator's NONE is left out.
std::optional<std::vector<Type>> parameter_types(std::string_view list, const NameResolver& names) {
  std::vector<Type> types;
  while (!trim_spaces(list).empty()) {
    std::size_t end = 0;
    for (int depth = 0; end < list.size() && (depth > 0 || list[end] != ','); ++end) {
      depth += static_cast<int>(list[end] == '(') - static_cast<int>(list[end] == ')');
    }
    const std::string_view spelling = trim_spaces(list.substr(0, end));
    list.remove_prefix(std::min(end + 1, list.size()));
    if (spelling == "NONE" || spelling == "none") continue;
    const std::optional<Type> type = type_named(spelling, names);
    if (!type) return std::nullopt;
    types.push_back(*type);
  }
  return types;
}

// By a name, or a name and parameter types in parentheses.
std::optional<Oid> find_routine(ObjectKind kind, std::string_view text, const NameResolver& names) {
  text = trim_spaces(text);
  const std::size_t open = text.ends_with(')') ? text.find('(') : std::string_view::npos;
  const std::vector<std::string> parts = split_qualified_name(text.substr(0, open));
  if (parts.size() > 1 && parts[parts.size() - 2] != "pg_catalog") return std::nullopt;
  std::optional<std::vector<Type>> wanted;
  if (open != std::string_view::npos) {
    wanted = parameter_types(text.substr(open + 1, text.size() - open - 2), names);
    if (!wanted) return std::nullopt;
  }
  std::optional<Oid> found;
  for (const Routine& routine : routines_of(kind)) {
    if (routine.name != parts.back()) continue;
    if (wanted && !std::equal(wanted->begin(), wanted->end(), routine.parameters.begin(), routine.parameters.end(),
                              [](Type one, Type other) { return one.same_base(other); })) {
      continue;
    }
    if (found) {
      throw SqlError(SqlState::AmbiguousFunction, "more than one {} named {}",
                     kind == ObjectKind::Function ? "function" : "operator", quoted(text));
    }
    found = routine.oid;
  }
  return found;
}

std::optional<std::string> routine_name(TypeId id, Oid oid) {
  const ObjectKind kind = kind_named_by(id);
  const std::span<const Routine> routines = routines_of(kind);
  const Routine* routine = routine_by_oid(routines, oid);
  if (routine == nullptr) return std::nullopt;
  const std::string name = kind == ObjectKind::Function ? quote_identifier(routine->name) : routine->name;
  if (id == TypeId::RegProc || id == TypeId::RegOper) {
    const auto is_overload = [&](const Routine& other) { return other.oid != oid && other.name == routine->name; };
    return std::any_of(routines.begin(), routines.end(), is_overload) ? "pg_catalog." + name : name;
  }
  std::string list = kind == ObjectKind::Operator && routine->parameters.size() == 1 ? "NONE" : "";
  for (const Type parameter : routine->parameters) list += (list.empty() ? "" : ",") + type_name(parameter);
  return name + '(' + list + ')';
}

}  // namespace

std::optional<Oid> CatalogView::find_relation(std::string_view text) const {
  const std::vector<std::string> parts = split_qualified_name(text);
  if (parts.size() > 3)
    throw SqlError(SqlState::SyntaxError, "improper relation name (too many dotted names): {}", text);
  if (parts.size() == 3 && parts[0] != database_name()) {
    throw SqlError(SqlState::FeatureNotSupported, "cross-database references are not implemented: {}", quoted(text));
  }
  const std::string_view schema_name = parts.size() > 1 ? std::string_view(parts[parts.size() - 2]) : "";
  if (const TablePtr table = find_table(schema_name, parts.back())) return table->oid;
  for (const Schema* schema : schema_name.empty() ? path_ : std::vector{find_schema(schema_name)}) {
    if (schema == nullptr) break;
    for (const auto& entry : schema->tables) {
      for (const Index& index : entry.second->indexes) {
        if (index.name == parts.back() && sees(*entry.second)) return index.oid;
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> CatalogView::relation_name(Oid oid) const {
  if (const Table* table = table_by_oid(oid)) return qualified(table->schema, table->name, finds_table(*table));
  const Part part = index_by_oid(oid);
  if (part.index == nullptr) return std::nullopt;
  return qualified(part.table->schema, part.index->name, finds_table(*part.table));
}

std::optional<Oid> CatalogView::find_object(ObjectKind kind, std::string_view name) const {
  if (kind == ObjectKind::Relation) return find_relation(name);
  if (kind == ObjectKind::Function || kind == ObjectKind::Operator) return find_routine(kind, name, *this);
  if (kind == ObjectKind::Type) {
    const std::optional<Type> type = type_named(name, *this);
    return type ? std::optional(sluice::oid_of(*type)) : std::nullopt;
  }
  for (const NamedOid& object : objects_of(*this, kind)) {
    if (object.name == name) return object.oid;
  }
  return std::nullopt;
}

std::optional<std::string> CatalogView::bare_name(ObjectKind kind, Oid oid) const {
  if (kind == ObjectKind::Relation) {
    if (const Table* table = table_by_oid(oid)) return table->name;
    if (const Part part = index_by_oid(oid); part.index != nullptr) return part.index->name;
  } else if (kind == ObjectKind::Type) {
    if (const std::optional<Type> type = type_by_oid(oid)) return catalog_name_of(*type);
  } else if (kind == ObjectKind::Function || kind == ObjectKind::Operator) {
    if (const Routine* routine = routine_by_oid(routines_of(kind), oid)) return routine->name;
  }
  for (const NamedOid& object : objects_of(*this, kind)) {
    if (object.oid == oid) return std::string(object.name);
  }
  return std::nullopt;
}

std::optional<bool> CatalogView::is_visible(ObjectKind kind, Oid oid) const {
  if (kind == ObjectKind::Relation || kind == ObjectKind::Type) {
    if (const Table* table = table_by_oid(kind == ObjectKind::Type ? row_type_counterpart(oid) : oid)) {
      return finds_table(*table);
    }
  }
  if (kind == ObjectKind::Relation) {
    const Part part = index_by_oid(oid);
    return part.index != nullptr ? std::optional(finds_table(*part.table)) : std::nullopt;
  }
  if (kind == ObjectKind::Type) {
    if (domain_by_oid(oid) != nullptr)
      return std::count(path_names_.begin(), path_names_.end(), "information_schema") > 0;
    const std::optional<Type> type = type_by_oid(oid);
    return type ? std::optional(type->detail == nullptr || finds_type(*type->detail)) : std::nullopt;
  }
  return bare_name(kind, oid) ? std::optional(true) : std::nullopt;
}

std::optional<std::string> CatalogView::format_type(Oid oid, std::optional<std::int32_t> typmod) const {
  const std::optional<Type> type = type_by_oid(oid);
  if (!type) {
    const Domain* domain = domain_by_oid(oid);
    return domain != nullptr ? std::optional(qualified("information_schema", domain->name, false)) : std::nullopt;
  }
  if (const TypeDetail* detail = type->detail) {
    return qualified(detail->schema, detail->name, finds_type(*detail)) + (type->is_array ? "[]" : "");
  }
  return typmod ? type_name_with_typmod(type->with_typmod(*typmod)) : type_name(*type);
}

std::string CatalogView::name_of(TypeId kind, Oid oid) const {
  std::optional<std::string> name;
  switch (kind_named_by(kind)) {
    case ObjectKind::Relation: name = relation_name(oid); break;
    case ObjectKind::Type: name = format_type(oid, std::nullopt); break;
    case ObjectKind::Function:
    case ObjectKind::Operator: name = routine_name(kind, oid); break;
    default:
      name = bare_name(kind_named_by(kind), oid);
      if (name) name = quote_identifier(*name);
  }
  return name ? *name : std::to_string(oid);
}

Oid CatalogView::oid_of(TypeId kind, std::string_view name) const {
  const ObjectKind object = kind_named_by(kind);
  if (object == ObjectKind::Schema || object == ObjectKind::Role) return require_object(object, single_name(name));
  return require_object(object, name);
}

}  // namespace sluice
