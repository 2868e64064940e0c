#pragma once

#include "functions/registry.h"

namespace sluice {

Family array_building_family();
Family array_reading_family();
Family record_and_enum_family();
Family indirect_call_family();
Family json_reading_family();
Family json_building_family();
Family jsonb_editing_family();
Family json_record_family();
Family json_path_family();

// In functions/xml/.
Family xml_family();
Family xml_building_family();
Family xml_table_family();

}  // namespace sluice
