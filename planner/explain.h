#pragma once

#include <string>
#include <vector>

#include "planner/physical_plan.h"
#include "planner/run_profile.h"

namespace sluice {

enum class ExplainFormat : std::uint8_t { Text, Json, Yaml, Xml };

struct ExplainRequest {
  const Bindings& bindings;
  ExplainFormat format = ExplainFormat::Text;
  bool verbose = false;
  bool costs = true;
  bool timing = true;
  const RunProfile* profile = nullptr;  // with ANALYZE
  std::optional<double> planning_ms = std::nullopt;
  std::optional<double> execution_ms = std::nullopt;
};

// The rows of EXPLAIN: one per line in text, and a single one in the other formats.
std::vector<std::string> explain(const PhysicalPlan& plan, const ExplainRequest& request);

}  // namespace sluice
