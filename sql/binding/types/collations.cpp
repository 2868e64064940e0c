#include "sql/binding/types/collations.h"

#include <algorithm>

#include "core/collation.h"

namespace sluice::binding {

void DerivedCollation::require() const {
  if (!conflicting) return;
  throw SqlError(SqlState::IndeterminateCollation, "could not determine which collation to use for string comparison")
      .with_hint("Use the COLLATE clause to set the collation explicitly.");
}

Operand with_collation(const Operand& operand, Collation collation) {
  if (!is_collatable(operand.type()) || operand.type().collation == collation) return operand;
  const Type type = operand.type().with_collation(collation);
  if (operand.expr->kind != ExprKind::Constant) return operand.with(cast(operand.expr, type));
  const Value& value = operand.expr->value;
  Operand result = operand;
  result.expr = constant(value.is_null() ? Value::null(type) : Value(type, value.datum()));
  return result;
}

DerivedCollation share_collation(Operands& operands) {
  DerivedCollation derived;
  for (const Operand& operand : operands) {
    if (!is_collatable(operand.type())) continue;
    const Collation own = operand.type().collation;
    if (operand.explicit_collation) {
      if (derived.is_explicit && own != derived.collation) {
        throw SqlError(SqlState::CollationMismatch, "collation mismatch between explicit collations {} and {}",
                       quoted(name_of(derived.collation)), quoted(name_of(own)))
            .at(operand.collate_offset)
            .at(operand.offset);
      }
      derived = {own, true};
    } else if (!derived.is_explicit && own != Collation::Default && own != derived.collation) {
      derived.conflicting = derived.conflicting || derived.collation != Collation::Default;
      derived.collation = own;
    }
  }
  if (derived.conflicting) derived.collation = Collation::Default;
  for (Operand& operand : operands) operand = with_collation(operand, derived.collation);
  return derived;
}

bool any_explicit_collation(const Operands& operands) {
  return std::ranges::any_of(
      operands, [](const Operand& operand) { return operand.explicit_collation && is_collatable(operand.type()); });
}

Type collated_type(Type type, const PgQuery__CollateClause& clause) {
  if (!is_collatable(type)) {
    throw SqlError(SqlState::DatatypeMismatch, "collations are not supported by type {}", type_name(type))
        .at(clause.location);
  }
  const std::vector<std::string> names = pg::names_of({clause.collname, clause.n_collname});
  const std::optional<Collation> collation = find_collation(names.back());
  if (!collation) {
    throw SqlError(SqlState::UndefinedObject, "collation {} for encoding \"UTF8\" does not exist",
                   quoted(pg::dotted(names)))
        .at(clause.location);
  }
  return type.with_collation(*collation);
}

}  // namespace sluice::binding
