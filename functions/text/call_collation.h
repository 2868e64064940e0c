#pragma once

#include <string_view>

#include "functions/function.h"

namespace sluice {

// The collation that a call's string arguments are in.
Collation collation_of(const KernelCall& call);
// Throws 0A000, as PostgreSQL does, when `operation` cannot work in the call's collation.
void require_deterministic(const KernelCall& call, std::string_view operation);

// `Search`, for the functions that look for one string in another.
template <Kernel Search>
Vector substring_search(const KernelCall& call) {
  require_deterministic(call, "substring searches");
  return Search(call);
}

}  // namespace sluice
