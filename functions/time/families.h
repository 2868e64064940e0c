#pragma once

#include "functions/registry.h"

namespace sluice {

Family time_operator_family();
Family period_family();
Family time_conversion_family();
Family time_field_family();
Family time_truncation_family();
Family time_construction_family();
Family clock_family();
Family time_series_family();

}  // namespace sluice
