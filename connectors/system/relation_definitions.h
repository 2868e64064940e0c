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

// One of information_schema's domains. Values and columns have its base type.
struct Domain {
  Oid oid;
  std::string_view name;
  Type base;
};

inline constexpr Domain kDomains[] = {
    {13'221, "cardinal_number", types::Int4},
    {13'224, "character_data", types::Varchar},
    {13'226, "sql_identifier", types::Name},
    {13'232, "time_stamp", types::TimestampTz.with_typmod(2)},
    {13'234, "yes_or_no", types::Varchar.with_typmod(length_typmod(3))},
};

std::optional<Type> information_schema_domain(std::string_view name);

}  // namespace sluice
