#pragma once

#include <memory>
#include <span>

#include "core/settings.h"
#include "planner/misestimate.h"
#include "planner/physical_plan.h"
#include "sql/bound_query.h"

namespace sluice {

class Catalog;

struct PlanRequest {
  const Settings& settings;
  const EvalContext& session;
  std::span<const Value> parameters;  // the client's, then the lifted literals
  // Plan for this one run, with parameters and stable functions as constants. The answer to StalePlan::ValueNotPushed.
  bool single_use = false;
  // When given, gets the plan after each rule that changed it and the costs of the alternatives, also if planning
  // fails.
  std::vector<std::string>* debug_log = nullptr;
  // Where a Trino cluster is found. Null when the sources must be read through the transaction's own connections.
  const Catalog* catalog = nullptr;
  std::span<const RowsSeen> rows_seen = {};          // by the runs that a Misestimate ended
  std::span<const std::string> absent_sources = {};  // under partial_results: their tables have no rows
};

std::shared_ptr<const PhysicalPlan> plan_query(const BoundQuery& query, const PlanRequest& request);

// Whether a plan, made for other values of the parameters, is right and still good for these. Cheap.
bool plan_suits(const PhysicalPlan& plan, const PlanRequest& request);

}  // namespace sluice
