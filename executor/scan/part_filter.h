#pragma once

#include <cstddef>
#include <vector>

#include "algebra/evaluator.h"
#include "algebra/plan.h"
#include "connectors/parted_rows.h"

namespace sluice::execution {

// The parts in which a row can pass `predicate`, by the ranges of their values. `columns` are those of `rows`.
std::vector<std::size_t> parts_that_may_pass(const PartedRows& rows, const std::vector<Column>& columns,
                                             const Expr& predicate, const Bindings& bindings);

}  // namespace sluice::execution
