#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "planner/physical_plan.h"
#include "planner/run_profile.h"

namespace sluice {

// What is worth keeping of a plan and of how it ran.
struct PlanReview {
  struct Misestimate {
    std::string node;
    std::string source;  // empty for a node that runs in the gateway
    double estimated = 0;
    double actual = 0;  // per loop
    bool guessed = false;

    double factor() const;
  };

  // Work that stayed in the gateway.
  struct LocalWork {
    std::string node;
    std::string reason;
    std::uint64_t rows_in = 0;
    std::uint64_t rows_out = 0;
  };

  std::map<std::string, double> source_wait_ms;
  std::uint64_t rows_fetched = 0;
  std::uint64_t spilled_bytes = 0;
  std::optional<Misestimate> worst_estimate;  // when one is far off
  std::vector<LocalWork> not_pushed;          // the most rows first
  std::vector<std::string> warnings;
};

// Estimates are judged only where a node has run to its end.
PlanReview review_plan(const PhysicalPlan& plan, const RunProfile& profile, bool complete);

std::string node_title(const PhysicalNode& node);  // "Source Scan on crm"

// Parents come before their inputs. The root has no parent.
using NodeVisitor = std::function<void(const PhysicalNode& node, const PhysicalNode* parent)>;
void for_each_node(const PhysicalPlan& plan, const NodeVisitor& visit);

}  // namespace sluice
