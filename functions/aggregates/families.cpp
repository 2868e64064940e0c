#include "functions/aggregates/families.h"

namespace sluice {

std::vector<Family> aggregate_families() {
  return {sum_family(), extreme_family(), statistics_family(), ordered_set_family(), hypothetical_set_family()};
}

}  // namespace sluice
