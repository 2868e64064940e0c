#include "functions/registry.h"

namespace sluice {

std::vector<Family> system_families() { return {}; }

}  // namespace sluice
