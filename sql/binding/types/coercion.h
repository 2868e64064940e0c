#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "functions/casts.h"
#include "sql/binding/binding.h"

namespace sluice::binding {

// pg_type's typcategory and typispreferred.
char category_of(Type type);
bool is_preferred(Type type);

constexpr Type base_of(Type type) { return type.with_typmod(-1).with_collation(Collation::Default); }

bool can_coerce(Type from, Type to, CastContext context = CastContext::Implicit);

// The operand as a value of `type`'s base type, with its own collation. can_coerce() must hold in some context.
Operand coerce(Binding& binding, const Operand& operand, Type type);
// As coerce(), but leaves a varchar where text is wanted.
Operand coerce_argument(Binding& binding, const Operand& operand, Type type);
// The varchar that an expression merely casts to text, or else the expression.
const Expr& without_text_cast(const Expr& expr);
// CAST, which also applies or drops the typmod.
Operand cast_explicitly(Binding& binding, const Operand& operand, Type type, int offset);
// For a clause or construct that takes one type: "argument of WHERE must be type boolean".
Operand coerce_for(Binding& binding, const Operand& operand, Type type, std::string_view construct);
// What is still unknown becomes text.
Operand resolve_unknown(Binding& binding, const Operand& operand);

// The type to which UNION, CASE and their kin bring their inputs, with the typmod that all share. When the types do
// not go together, `mismatch` gets the position of the first that does not.
Type common_type(std::span<const Type> types, std::optional<std::size_t>& mismatch);
Type common_type(const Operands& operands, std::string_view construct);
Operand coerce_to_common(Binding& binding, const Operand& operand, Type type, std::string_view construct);
// Brings the operands to their common type and collation, and returns it.
Type unify(Binding& binding, Operands& operands, std::string_view construct);

}  // namespace sluice::binding
