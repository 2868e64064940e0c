#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/statements/outcome.h"
#include "planner/explain/explain.h"

namespace sluice {

class Request;

// What SET SHOWPLAN, `trace` and the log keep of a query.
struct PlanReport {
  std::shared_ptr<const PhysicalPlan> plan = nullptr;  // null when planning failed
  std::vector<Value> parameters = {};
  RunProfile profile = {};  // empty until it has run
  bool timed = true;        // the profile has times
  bool from_result_cache = false;
  Secrecy secrecy = Secrecy::None;
  std::vector<HintOutcome> refused_hints = {};
  std::vector<std::string> debug_log = {};

  void planned(std::shared_ptr<const PhysicalPlan> made, std::span<const HintOutcome> refused);
  // For the log, nothing is `hidden`.
  std::string describe(ExplainFormat format, const EvalContext& context, Secrecy hidden = Secrecy::None) const;
};

// SHOW PLAN and SHOW ANNOTATIONS. The columns are null for any other name.
ResultColumns plan_report_columns(std::string_view name);
Outcome show_plan_report(std::string_view name, Request& request);

}  // namespace sluice
