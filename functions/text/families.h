#pragma once

#include "functions/registry.h"

namespace sluice {

Family string_family();
Family splitting_family();
Family concatenation_family();
Family quoting_family();
Family unicode_family();
Family binary_string_family();
Family hash_family();
Family like_family();
Family regex_family();

}  // namespace sluice
