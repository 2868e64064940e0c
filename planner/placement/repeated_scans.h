#pragma once

#include "planner/placement/placer.h"

namespace sluice {

// Where a plan sends the same query to a source more than once, it sends it once and shares the rows.
// `comparable` are the source scans whose queries are the same on every run.
Step share_repeated_scans(const Step& root, const std::vector<Step>& comparable, Placer& placer);

}  // namespace sluice
