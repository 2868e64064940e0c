#pragma once

#include "functions/registry.h"

namespace sluice {

Family string_family();
Family string_building_family();
Family unicode_family();
Family binary_string_family();
Family like_family();
Family regex_family();

}  // namespace sluice
