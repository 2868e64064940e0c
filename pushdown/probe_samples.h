#pragma once

#include <vector>

#include "core/value.h"

namespace sluice::pushdown {

// Values of the type on which databases tend to disagree, NULL among them. None for a type that has no samples.
std::vector<Value> awkward_values(Type type);
// Values for an argument that names something: a unit, a format, a pattern, a length.
std::vector<Value> option_values(Type type);

}  // namespace sluice::pushdown
