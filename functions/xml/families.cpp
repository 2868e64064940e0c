#include "functions/xml/families.h"

namespace sluice {

std::vector<Family> xml_families() { return {xml_family(), xml_building_family(), xml_table_family()}; }

}  // namespace sluice
