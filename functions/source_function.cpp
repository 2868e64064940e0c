#include "functions/source_function.h"

#include "core/error.h"

namespace sluice {

Vector run_source_function(const KernelCall& /*call*/) {
  throw unsupported("a source's own function on rows that are not computed at that source");
}

}  // namespace sluice
