#include "functions/text/families.h"

namespace sluice {

std::vector<Family> text_families() {
  return {string_family(),        splitting_family(), concatenation_family(), quoting_family(), unicode_family(),
          binary_string_family(), hash_family(),      like_family(),          regex_family()};
}

}  // namespace sluice
