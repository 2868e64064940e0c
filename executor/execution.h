#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/settings.h"
#include "executor/admission.h"
#include "planner/physical_plan.h"
#include "planner/run_profile.h"

namespace sluice {

// Everything referred to outlives the Execution.
struct ExecutionRequest {
  std::shared_ptr<const PhysicalPlan> plan;
  std::vector<Value> parameters;
  EvalContext session;
  Settings settings;
  SourceAccess& sources;
  LocalTables& local_tables;
  Cancellation& cancellation;
  MemoryGrant& memory;
  bool timed = false;  // for EXPLAIN ANALYZE; rows are always counted
  // The caller only prints the result, as text in the default styles. A column may then come as a vector of type
  // Unknown that holds that text.
  bool result_as_text = false;
};

// One run of a plan. It may pause for any time between batches, and be resumed by another thread.
class Execution {
 public:
  explicit Execution(ExecutionRequest request);
  ~Execution();  // stops whatever still runs, at the sources too

  // The next rows, one vector per result column, never empty; nullopt at the end.
  std::optional<Batch> next();

  RunProfile profile() const;  // so far; thread-safe

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sluice
