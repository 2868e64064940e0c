#pragma once

#include "planner/placement/placer.h"

namespace sluice {

// Finds the order, the methods and the places of a region's joins: exhaustively over bushy trees while that is quick,
// and greedily beyond.
Placement search_joins(const JoinGraph& graph, const ColumnSet& needed, Placer& placer);

}  // namespace sluice
