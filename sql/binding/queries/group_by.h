#pragma once

#include <vector>

#include "sql/binding/queries/select_list.h"

namespace sluice::binding {

using GroupingSet = std::vector<int>;  // positions in GroupBy::keys, in order

struct GroupBy {
  Operands keys;
  std::vector<GroupingSet> sets;  // one for a plain GROUP BY, or when there is none
};

// Expands ROLLUP, CUBE and GROUPING SETS.
GroupBy bind_group_by(Scope& scope, SelectList& list, const PgQuery__SelectStmt& node);

}  // namespace sluice::binding
