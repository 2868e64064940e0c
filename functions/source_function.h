#pragma once

#include "functions/function.h"

namespace sluice {

// The body of a function that a capability file declares, and that only that source can run. It throws 0A000.
Vector run_source_function(const KernelCall& call);

inline bool is_source_function(const Function& function) {
  return function.is<Kernel>() && std::get<Kernel>(function.body) == &run_source_function;
}

}  // namespace sluice
