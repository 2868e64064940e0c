#include "functions/system/catalog_info.h"

#include <vector>

#include "core/error.h"
#include "core/text/identifier.h"

namespace sluice {

Oid CatalogInfo::require_object(ObjectKind kind, std::string_view name) const {
  if (const std::optional<Oid> oid = find_object(kind, name)) return *oid;
  const auto missing = [](SqlState state, std::string_view noun, std::string_view shown) {
    return SqlError(state, "{} {} does not exist", noun, quoted(shown));
  };
  switch (kind) {
    case ObjectKind::Relation: {
      const std::vector<std::string> parts = split_qualified_name(name);
      if (parts.size() == 1) throw missing(SqlState::UndefinedTable, "relation", parts[0]);
      const std::string& schema = parts[parts.size() - 2];
      require_object(ObjectKind::Schema, schema);
      throw missing(SqlState::UndefinedTable, "relation", schema + '.' + parts.back());
    }
    case ObjectKind::Type: throw missing(SqlState::UndefinedObject, "type", name);
    case ObjectKind::Function: throw missing(SqlState::UndefinedFunction, "function", name);
    case ObjectKind::Operator: throw SqlError(SqlState::UndefinedFunction, "operator does not exist: {}", name);
    case ObjectKind::Collation: throw missing(SqlState::UndefinedObject, "collation", name);
    case ObjectKind::Schema: throw missing(SqlState::InvalidSchemaName, "schema", name);
    case ObjectKind::Role: throw missing(SqlState::UndefinedObject, "role", name);
    case ObjectKind::Database: throw missing(SqlState::InvalidCatalogName, "database", name);
    case ObjectKind::Tablespace: throw missing(SqlState::UndefinedObject, "tablespace", name);
    default: throw missing(SqlState::UndefinedObject, "language", name);
  }
}

int CatalogInfo::require_column(Oid relation, std::string_view name) const {
  if (const std::optional<int> number = column_number(relation, name)) return *number;
  throw SqlError(SqlState::UndefinedColumn, "column {} of relation {} does not exist", quoted(name),
                 quoted(bare_name(ObjectKind::Relation, relation).value_or("")));
}

std::string single_name(std::string_view text) {
  std::vector<std::string> parts = split_qualified_name(text);
  if (parts.size() != 1) throw SqlError(SqlState::InvalidName, "invalid name syntax");
  return std::move(parts[0]);
}

}  // namespace sluice
