#pragma once

#include <functional>
#include <vector>

#include "algebra/traversal.h"

namespace sluice {

// The steps that rewrites rebuild plans with.

Plan map_inputs(const Plan& plan, const std::function<Plan(const Plan&)>& mapper);
// Applies `rule` to each node, inputs first.
Plan rewrite_upwards(const Plan& plan, const std::function<Plan(const Plan&)>& rule);

Substitution substitution_of(const std::vector<Assignment>& assignments);
// From the columns of a set operation to those of one input.
Substitution substitution_of(const SetOp& set, std::size_t input);
// Gives these columns, all NULL.
std::vector<Assignment> nulls_for(const std::vector<Column>& columns);
// Whether writing the assignments' values into `readers` keeps their meaning, and their size within reason.
bool can_inline(const std::vector<Assignment>& assignments, const std::vector<Expr>& readers);

}  // namespace sluice
