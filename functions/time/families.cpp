#include "functions/registry.h"

namespace sluice {

std::vector<Family> time_families() { return {}; }

}  // namespace sluice
