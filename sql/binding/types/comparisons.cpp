#include "sql/binding/types/comparisons.h"

#include <algorithm>

#include "algebra/traversal.h"
#include "core/compare.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/collations.h"
#include "sql/binding/types/function_resolution.h"
#include "sql/carried_literal.h"
#include "sql/carried_operations.h"

namespace sluice::binding {
namespace {

using namespace types;

enum class Operators : std::uint8_t { OfEquality, OfOrder };

// The comparison operators that PostgreSQL has. Within a group, any two types meet in the later one.
std::vector<Signature> comparison_signatures(Operators operators) {
  const std::vector<std::vector<Type>> groups = {{Int2, Int4, Int8},
                                                 {Float4, Float8},
                                                 {Name, Text},
                                                 {Date, Timestamp, TimestampTz},
                                                 {Bool},
                                                 {Numeric},
                                                 {Bpchar},
                                                 {Char},
                                                 {Bytea},
                                                 {Time},
                                                 {TimeTz},
                                                 {Interval},
                                                 {Uuid},
                                                 {Jsonb},
                                                 {ObjectId},
                                                 {OidVector},
                                                 {Record},
                                                 {AnyArray},
                                                 {AnyEnum}};
  std::vector<Signature> all;
  if (operators == Operators::OfEquality) all = {{Xid, Int4}, {Xid, Xid}, {AclItem, AclItem}};
  for (const std::vector<Type>& group : groups) {
    for (const Type left : group) {
      for (const Type right : group) all.push_back({left, right});
    }
  }
  return all;
}

bool is_textual(Type type) { return is_string(type) && type.id != TypeId::Bpchar; }

// A carried type's operators run at its source, which judges them.
bool is_sortable(Type type) { return type.id == TypeId::Carried || has_ordering(type); }

}  // namespace

std::optional<CompareOp> comparison_named(std::string_view symbol) {
  using enum CompareOp;
  for (const CompareOp op : {Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual}) {
    if (symbol_of(op) == symbol) return op;
  }
  return std::nullopt;
}

Signature comparison_signature(CompareOp op, Type left, Type right, int offset) {
  const Type known = base_of(left.is(TypeId::Unknown) ? right : left);
  const bool alike = left.same_base(right) || left.is(TypeId::Unknown) || right.is(TypeId::Unknown);
  if (alike && (known.id == TypeId::Carried || is_integer(known))) return {known, known};

  static const std::vector<Signature> for_equality = comparison_signatures(Operators::OfEquality);
  static const std::vector<Signature> for_order = comparison_signatures(Operators::OfOrder);
  const bool is_equality = op == CompareOp::Equal || op == CompareOp::NotEqual || op == CompareOp::NotDistinct;
  const std::vector<Signature>& signatures = is_equality ? for_equality : for_order;
  const char* symbol = symbol_of(op == CompareOp::NotDistinct ? CompareOp::Equal : op);
  const Signature& chosen = signatures[choose_operator(symbol, Signature{left, right}, signatures, offset)];
  const TypeId first = chosen[0].id;
  if (first == TypeId::AnyArray || first == TypeId::AnyEnum || first == TypeId::Record) {
    require_equality({null_constant(known)});
    return {known, known};
  }
  return chosen;
}

Type comparison_type(CompareOp op, Type left, Type right, int offset) {
  const Signature chosen = comparison_signature(op, left, right, offset);
  const TypeId first = chosen[0].id;
  if (first == TypeId::Xid) return Xid;
  if (first == TypeId::Name && chosen[1].id == TypeId::Name) return Name;
  return is_textual(chosen[0]) ? Text : chosen[first < chosen[1].id ? 1 : 0];
}

void make_comparable(Binding& binding, Operands& operands, Type type) {
  for (Operand& operand : operands) {
    const Type own = operand.type();
    if ((is_integer(own) && is_integer(type)) || (is_textual(own) && is_textual(type))) continue;
    if (is_integer(own) && type.is(TypeId::Xid)) operand = coerce(binding, operand, Text);
    operand = coerce(binding, operand, operand.is_unknown() ? untyped_operand_type(type) : type);
    operand.expr = without_carried_literal(operand.expr);
  }
  share_collation(operands).require();
}

bool varies_by_row(const Operand& operand) {
  return contains(operand.expr, [](const Expr& expr) { return expr->kind == ExprKind::Column; });
}

Expr compare_operands(Binding& binding, CompareOp op, const Operand& left, const Operand& right, int offset,
                      bool lift) {
  Operands sides{left, right};
  make_comparable(binding, sides, comparison_type(op, left.type(), right.type(), offset));
  for (const std::size_t side : {0U, 1U}) {
    if (lift && sides[side].origin != Operand::Origin::Computed && varies_by_row(sides[1 - side])) {
      sides[side] = binding.lift(sides[side]);
    }
  }
  return comparison(op, sides[0].expr, sides[1].expr);
}

void require_ordering(const Operand& operand) {
  if (is_sortable(operand.type()) && operand.type().id != TypeId::Xid && operand.type().id != TypeId::AclItem) return;
  throw SqlError(SqlState::UndefinedFunction, "could not identify an ordering operator for type {}",
                 type_name(operand.type()))
      .with_hint("Use an explicit ordering operator or modify the query.")
      .at(operand.offset);
}

void require_equality(const Operand& operand) {
  if (is_sortable(operand.type())) return;
  throw SqlError(SqlState::UndefinedFunction, "could not identify an equality operator for type {}",
                 type_name(operand.type()))
      .at(operand.offset);
}

}  // namespace sluice::binding
