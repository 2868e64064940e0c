#pragma once

#include "functions/registry.h"

namespace sluice {

Family json_reading_family();
Family jsonb_containment_family();
Family json_cast_family();
Family json_building_family();
Family jsonb_editing_family();
Family json_record_family();
Family json_path_family();

}  // namespace sluice
