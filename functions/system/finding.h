#pragma once

#include <optional>
#include <string>

namespace sluice {

// A row of sys.diagnose().
struct Finding {
  std::string topic;
  std::string subject;
  std::optional<double> milliseconds;
  std::string detail;
};

}  // namespace sluice
