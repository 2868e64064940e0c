#include "functions/json/families.h"

namespace sluice {

std::vector<Family> json_families() {
  return {json_reading_family(),  jsonb_containment_family(), json_cast_family(), json_building_family(),
          jsonb_editing_family(), json_record_family(),       json_path_family()};
}

}  // namespace sluice
