#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/type.h"

namespace sluice {

struct RelationDefinition {
  Oid oid;
  std::string_view name;
  char kind;  // relkind
  // "name type, ...". A type may be followed by ! for NOT NULL, and by = and the value of rows that give none. Without
  // the latter such rows have NULL, or zero or an empty string in a NOT NULL column.
  std::string_view columns;
};

std::span<const RelationDefinition> pg_catalog_relations();
std::span<const RelationDefinition> information_schema_relations();

// The base type of one of information_schema's domains.
std::optional<Type> information_schema_domain(std::string_view name);

}  // namespace sluice
