#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "algebra/expression.h"

namespace sluice::binding {

// A bound expression, with what the rules of typing need to know of how it was written.
struct Operand {
  // How a constant came from a literal of the text. Only these two can be lifted for the plan cache.
  enum class Origin : std::uint8_t { Computed, Written, ConvertedOnce };

  Expr expr;
  int offset = -1;  // of its leftmost token
  bool explicit_collation = false;
  Origin origin = Origin::Computed;
  int literal_offset = -1;
  int collate_offset = -1;

  Type type() const { return expr->type; }
  bool is_unknown() const { return type().is(TypeId::Unknown); }
  // Another expression that stands at the same place.
  Operand with(Expr other) const { return {std::move(other), offset, explicit_collation}; }
};

using Operands = std::vector<Operand>;

inline std::vector<Expr> expressions_of(const Operands& operands) {
  std::vector<Expr> expressions;
  expressions.reserve(operands.size());
  for (const Operand& operand : operands) expressions.push_back(operand.expr);
  return expressions;
}

inline bool same_expressions(const std::vector<Expr>& left, const std::vector<Expr>& right) {
  return std::ranges::equal(left, right, same_expr);
}

inline std::vector<Type> types_of(const Operands& operands) {
  std::vector<Type> types;
  types.reserve(operands.size());
  for (const Operand& operand : operands) types.push_back(operand.type());
  return types;
}

inline Expr int4_constant(std::int64_t value) { return constant(Value::integer(value, types::Int4)); }
inline Expr null_constant(Type type) { return constant(Value::null(type)); }

}  // namespace sluice::binding
