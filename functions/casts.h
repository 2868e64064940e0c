#pragma once

#include <optional>

#include "functions/function.h"

namespace sluice {

// Where PostgreSQL applies a cast. Each context also allows those before it.
enum class CastContext : std::uint8_t { Implicit, Assignment, Explicit };

// A row of a family's table of casts, as in pg_cast. The kernel applies the result type's typmod.
struct Cast {
  Type from;
  Type to;
  CastContext context;
  Volatility volatility;
  Kernel kernel;
};

// The cast between two types, if PostgreSQL has one: from a table, through text, element by element between arrays,
// or, between equal base types, one that applies the typmod as an explicit cast does.
std::optional<Cast> find_cast(Type from, Type to);

// Whether the cast changes no stored bits and never fails: int4 to int8, varchar to text, a change of collation.
bool is_relabel(Type from, Type to);

// Applies find_cast(input.type(), to), which must exist.
Vector cast_vector(const Vector& input, Type to, const EvalContext& context);
Value cast_value(const Value& input, Type to, const EvalContext& context = {});

}  // namespace sluice
