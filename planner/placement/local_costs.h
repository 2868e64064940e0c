#pragma once

#include <cmath>

namespace sluice {

// What work costs in the gateway, in microseconds.
inline constexpr double kStepCost = 10;
inline constexpr double kOperationCost = 0.003;
inline constexpr double kHashBuildCost = 0.04;
inline constexpr double kHashProbeCost = 0.015;
inline constexpr double kJoinedRowCost = 0.015;
inline constexpr double kComparisonCost = 0.005;
inline constexpr double kGroupCost = 0.05;

inline double sorting_cost(double rows) { return rows * kComparisonCost * std::log2(rows + 1); }

}  // namespace sluice
