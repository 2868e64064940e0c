#include "functions/registry.h"

namespace sluice {

std::vector<Family> number_families() { return {}; }

}  // namespace sluice
