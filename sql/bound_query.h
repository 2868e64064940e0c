#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "algebra/hints.h"
#include "algebra/plan.h"

namespace sluice {

// One field of RowDescription.
struct ResultColumn {
  std::string name;
  Column column;  // of the plan; several fields may show the same one
  Oid table_oid = 0;
  int column_number = 0;
  Oid domain_oid = 0;  // reported in place of the type's oid, when not 0
};

// A literal of the text that the plan reads as a Parameter, so that the plan serves other values too.
struct LiftedLiteral {
  std::size_t position;  // among the statement's literals, in text order
  Type type;
  Value value;           // in the text that was bound
  bool negated = false;  // by a minus sign that the grammar folds into the number
};

// What a query's plan, figures and logs would give away to its user.
enum class Secrecy : std::uint8_t {
  None,
  Rows,    // counts of rows and bytes, estimates and keys tell of rows or values that are hidden from the user
  Tables,  // also, it reads tables that the user has no grant on, through a view or a policy
};

// A query with its names and types resolved.
struct BoundQuery {
  Plan plan;
  std::vector<ResultColumn> result;
  ColumnFactory columns;
  std::vector<Type> parameter_types;  // $1, $2, ...
  std::vector<LiftedLiteral> lifted;  // the Parameters after those
  // False when binding used something besides the text, the catalog and the planning settings, as 'now'::date does.
  bool cacheable = true;
  std::vector<Hint> hints = {};
  Secrecy secrecy = Secrecy::None;
};

}  // namespace sluice
