#pragma once

#include <optional>
#include <string>

#include "algebra/plan.h"

namespace sluice {

// What the operator uses that only a source has: a function of its own, or an operator of a carried type.
std::optional<std::string> source_only_use(const Operator& op);
// Throws 0A000 if there is any such thing.
void require_local_operators(const Operator& op);

}  // namespace sluice
