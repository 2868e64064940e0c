#pragma once

#include "algebra/plan.h"

namespace sluice {

// How many operators and functions are applied to each row.
double operations_of(const Expr& expr);
double operations_of(const Operator& op);

// The bytes that a value is taken to have when no statistic tells.
double default_width(Type type);
double default_width(const std::vector<Column>& row);

}  // namespace sluice
