#pragma once

#include "functions/registry.h"

namespace sluice {

Family sum_family();
Family extreme_family();
Family statistics_family();
Family ordered_set_family();
Family hypothetical_set_family();

}  // namespace sluice
