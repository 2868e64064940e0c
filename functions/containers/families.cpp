#include "functions/containers/families.h"

namespace sluice {

std::vector<Family> container_families() {
  return {array_building_family(), array_reading_family(), record_and_enum_family(), indirect_call_family(),
          json_reading_family(),   json_building_family(), jsonb_editing_family(),   json_record_family(),
          json_path_family(),      xml_family(),           xml_building_family(),    xml_table_family()};
}

}  // namespace sluice
