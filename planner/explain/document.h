#pragma once

#include <nlohmann/json.hpp>

#include "planner/explain/explain.h"

namespace sluice {

// A plan as PostgreSQL's EXPLAIN (FORMAT JSON) lays it out, from which every format is written.
nlohmann::ordered_json explain_document(const PhysicalPlan& plan, const ExplainRequest& request);
// The properties of one node that say what it is and does, without a source's SQL.
nlohmann::ordered_json outline_document(const PhysicalPlan& plan, const PhysicalNode& node);

}  // namespace sluice
