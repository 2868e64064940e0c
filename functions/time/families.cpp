#include "functions/time/families.h"

namespace sluice {

std::vector<Family> time_families() {
  return {time_operator_family(), period_family(),          time_conversion_family(),
          time_field_family(),    time_truncation_family(), time_construction_family(),
          clock_family(),         time_series_family()};
}

}  // namespace sluice
