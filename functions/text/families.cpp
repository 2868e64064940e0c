#include "functions/registry.h"

namespace sluice {

std::vector<Family> text_families() { return {}; }

}  // namespace sluice
