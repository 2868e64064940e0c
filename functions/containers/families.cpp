#include "functions/registry.h"

namespace sluice {

std::vector<Family> container_families() { return {}; }

}  // namespace sluice
