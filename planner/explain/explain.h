#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "planner/physical_plan.h"
#include "planner/run_profile.h"
#include "sql/bound_query.h"

namespace sluice {

enum class ExplainFormat : std::uint8_t { Text, Json, Yaml, Xml };

// The node above the query of a write's rows.
struct ExplainedWrite {
  std::string operation;
  std::string relation;
  std::vector<std::pair<std::string, std::string>> details = {};
  std::optional<std::uint64_t> rows = std::nullopt;  // that it has written
};

struct ExplainRequest {
  const Bindings& bindings;
  ExplainFormat format = ExplainFormat::Text;
  bool verbose = false;
  bool costs = true;
  bool timing = true;
  const RunProfile* profile = nullptr;  // with ANALYZE
  std::optional<double> planning_ms = std::nullopt;
  std::optional<double> execution_ms = std::nullopt;
  Secrecy secrecy = Secrecy::None;
  std::span<const HintOutcome> refused_hints = {};  // by the session, whatever the plan made of them
  const ExplainedWrite* write = nullptr;            // the plan has no root when the source does all of it
};

// The rows of EXPLAIN: one per line in text, and a single one in the other formats.
std::vector<std::string> explain(const PhysicalPlan& plan, const ExplainRequest& request);

// What became of each hint. One of `refused` stands in for the plan's hint with the same text.
std::vector<HintOutcome> hint_outcomes(const PhysicalPlan& plan, std::span<const HintOutcome> refused);

// What EXPLAIN says under a node: why it stayed local, and the like.
std::vector<std::string> notes_on(const PhysicalNode& node);

struct NodeOutline {
  std::string title;    // as EXPLAIN names it
  std::string details;  // its conditions and keys, a line each; empty for a source scan
};
NodeOutline outline_of(const PhysicalPlan& plan, const PhysicalNode& node);

}  // namespace sluice
