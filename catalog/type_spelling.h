#pragma once

#include <optional>
#include <string_view>

#include "core/type.h"

namespace sluice {

// Whether a value of this built-in type means the same in every database. A regclass, for one, does not.
bool is_storable(TypeId id);

// The built-in scalar type that PostgreSQL spells so: "bigint", "numeric(12, 2)", "timestamp with time zone".
std::optional<Type> type_from_spelling(std::string_view spelling);

}  // namespace sluice
