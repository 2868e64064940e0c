#include "functions/registry.h"

namespace sluice {

std::vector<Family> window_families() { return {}; }

}  // namespace sluice
