#include "functions/numbers/families.h"

namespace sluice {

std::vector<Family> number_families() {
  return {integer_family(), float_family(),       trigonometry_family(), numeric_family(),
          random_family(),  number_cast_family(), comparison_family(),   series_family()};
}

}  // namespace sluice
