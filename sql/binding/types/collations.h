#pragma once

#include "sql/binding/binding.h"

namespace sluice::binding {

// The collation that an expression takes from its operands.
struct DerivedCollation {
  Collation collation = Collation::Default;
  bool is_explicit = false;
  bool conflicting = false;  // two columns have different ones, and no COLLATE decides

  Type applied_to(Type type) const { return is_collatable(type) ? type.with_collation(collation) : type; }
  void require() const;  // for what cannot be done without one
};

// Gives the collatable operands one collation.
DerivedCollation share_collation(Operands& operands);
Operand with_collation(const Operand& operand, Collation collation);
bool any_explicit_collation(const Operands& operands);

// `type` in the collation of a COLLATE clause.
Type collated_type(Type type, const PgQuery__CollateClause& clause);

}  // namespace sluice::binding
