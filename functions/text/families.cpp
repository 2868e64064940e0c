#include "functions/text/families.h"

namespace sluice {

std::vector<Family> text_families() {
  return {string_family(), string_building_family(), unicode_family(), binary_string_family(), like_family(),
          regex_family()};
}

}  // namespace sluice
