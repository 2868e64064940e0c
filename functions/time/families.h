#pragma once

#include "functions/registry.h"

namespace sluice {

Family time_operator_family();
Family time_conversion_family();
Family time_field_family();
Family time_rounding_family();
Family time_construction_family();
Family clock_family();
Family time_set_family();
Family formatting_family();

}  // namespace sluice
