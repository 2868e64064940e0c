#include "functions/arrays/families.h"

namespace sluice {

std::vector<Family> array_families() {
  return {array_building_family(), array_reading_family(), record_and_enum_family(), indirect_call_family()};
}

}  // namespace sluice
