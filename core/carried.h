#pragma once

#include <optional>
#include <string_view>

#include "core/codec.h"

namespace sluice {

// A carried value is the text that its source prints in UTC and the ISO style. Little more is known of it.

// Its name in pg_type if it is one of PostgreSQL's own types and no array: "inet". Otherwise empty.
std::string_view builtin_carried_name(Type type);

// The type of the bounds of a built-in range or multirange.
std::optional<Type> bound_type_of(Type type);
// Whether those bounds are dates or timestamps, so that its text depends on the session.
bool has_moment_bounds(Type type);

// For such a type. It reads and shows the bounds in the session's zone and style, and leaves the rest to the source.
extern const Codec kMomentRangeCodec;

}  // namespace sluice
