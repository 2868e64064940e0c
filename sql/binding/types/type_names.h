#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "catalog/name_resolver.h"
#include "sql/parsing/tree.h"

namespace sluice::binding {

constexpr int kMaxTimePrecision = 6;

// The schema of a dotted name of a type, function or operator; empty when it has none. Throws if it does not exist.
std::string_view schema_of(std::span<const std::string> name, const NameResolver& names, int offset);

// With its typmod. nullopt when there is no such type.
std::optional<Type> find_named_type(const PgQuery__TypeName& name, const NameResolver& names);
Type resolve_type(const PgQuery__TypeName& name, const NameResolver& names);

// Whether PostgreSQL has a type of this name, and the gateway does not.
bool is_missing_type(std::string_view name);

// The n of bit(n).
std::optional<int> bit_string_length(const PgQuery__TypeName& name);

}  // namespace sluice::binding
