#pragma once

#include "functions/registry.h"

namespace sluice {

Family xml_family();
Family xml_building_family();
Family xml_table_family();

}  // namespace sluice
