#include "functions/system/families.h"

namespace sluice {

std::vector<Family> system_families() {
  return {session_family(), catalog_family(),   privilege_family(),         access_list_family(),
          size_family(),    diagnosis_family(), information_schema_family()};
}

}  // namespace sluice
