#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/session/portal.h"
#include "planner/explain.h"

namespace sluice {

// What SET SHOWPLAN and `trace` keep of a query.
struct PlanReport {
  std::shared_ptr<const PhysicalPlan> plan;  // null when planning failed
  std::vector<Value> parameters;
  RunProfile profile;  // empty until it has run
  std::vector<std::string> debug_log;

  std::string describe(ExplainFormat format, const EvalContext& context) const;
};

// SHOW PLAN and SHOW ANNOTATIONS. The columns are null for any other name.
ResultColumns plan_report_columns(std::string_view name);
Outcome show_plan_report(std::string_view name, Request& request);

}  // namespace sluice
