#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "planner/explain/index_advice.h"
#include "planner/physical_plan.h"
#include "planner/run_profile.h"

namespace sluice {

// One node of a plan, and how it ran. Long texts are cut short.
struct OperatorFacts {
  std::uint32_t id = 0;
  std::optional<std::uint32_t> parent;
  std::string title;
  std::string detail;  // its conditions and keys
  std::string source;
  double estimated_rows = 0;
  NodeProfile ran;
};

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
    bool by_cost = false;  // its source could have done it
    std::uint64_t rows_in = 0;
    std::uint64_t rows_out = 0;
  };

  std::map<std::string, double> source_wait_ms;
  bool has_join = false;
  std::uint64_t rows_fetched = 0;
  std::uint64_t spilled_bytes = 0;
  std::optional<Misestimate> worst_estimate;  // when one is far off
  std::vector<LocalWork> not_pushed;          // the most rows first
  std::vector<std::string> warnings;
  std::map<std::string, std::vector<IndexAdvice>> index_advice;  // by source
  std::vector<OperatorFacts> operators;
};

// Estimates are judged only where a node has run to its end.
PlanReview review_plan(const PhysicalPlan& plan, const RunProfile& profile, bool complete);

// Parents come before their inputs. A huge plan gives only its first nodes.
std::vector<OperatorFacts> operators_of(const PhysicalPlan& plan, const RunProfile& profile);

}  // namespace sluice
