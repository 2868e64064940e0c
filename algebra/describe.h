#pragma once

#include <string>

#include "algebra/plan.h"

namespace sluice {

// As plans show them: close to SQL, but for people only.
std::string describe(const Expr& expr, const ColumnFactory& columns);
std::string describe(const SortKey& key, const ColumnFactory& columns);
std::string describe(const AggregateCall& call, const ColumnFactory& columns);
std::string describe(const Function& function, const std::vector<Expr>& arguments, const ColumnFactory& columns);
const char* name_of(JoinKind kind);
// One line for each node, indented by depth.
std::string describe(const Plan& plan, const ColumnFactory& columns, std::size_t depth = 0);

}  // namespace sluice
