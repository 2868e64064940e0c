#include "functions/numbers/families.h"

namespace sluice {

std::vector<Family> number_families() {
  return {integer_family(),    float_family(),  numeric_family(), number_cast_family(),
          comparison_family(), series_family(), sum_family(),     extreme_family()};
}

}  // namespace sluice
