#pragma once

#include <optional>
#include <string_view>

#include "sql/binding/binding.h"
#include "sql/binding/types/overloads.h"

namespace sluice::binding {

std::optional<CompareOp> comparison_named(std::string_view symbol);

// The types in which PostgreSQL's operator takes operands of these two types. Throws when there is none.
Signature comparison_signature(CompareOp op, Type left, Type right, int offset);
// The type in which values of these two types are compared.
Type comparison_type(CompareOp op, Type left, Type right, int offset);

// Makes operands fit to be compared with each other in `type`, as ExprKind::Compare demands.
void make_comparable(Binding& binding, Operands& operands, Type type);

// With `lift`, a literal that is compared with a column becomes a parameter.
Expr compare_operands(Binding& binding, CompareOp op, const Operand& left, const Operand& right, int offset,
                      bool lift = false);

// Whether a literal that is compared with this may be lifted.
bool varies_by_row(const Operand& operand);

// Throws for a type that ORDER BY cannot sort, or GROUP BY, DISTINCT and set operations cannot match.
void require_ordering(const Operand& operand);
void require_equality(const Operand& operand);

}  // namespace sluice::binding
