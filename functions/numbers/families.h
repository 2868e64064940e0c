#pragma once

#include "functions/registry.h"

namespace sluice {

Family integer_family();
Family float_family();
Family trigonometry_family();
Family numeric_family();
Family random_family();
Family number_cast_family();
Family comparison_family();
Family series_family();

}  // namespace sluice
