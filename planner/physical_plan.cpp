#include "planner/physical_plan.h"

namespace sluice {

std::string NotPushed::text() const {
  const std::string reason = obstacle.empty() ? "it costs less here" : obstacle;
  if (term.empty()) return fmt::format("Not pushed to {}: {}", source, reason);
  return fmt::format("{} was {} {}: {}", term, narrowed ? "rechecked after" : "not pushed to", source, reason);
}

}  // namespace sluice
