#include "executor/execution.h"

#include <utility>

#include "executor/rows/batches.h"
#include "executor/runtime/compiler.h"

namespace sluice {

struct CompiledPlan {
  execution::Stage root;
  bool gives_result_columns;  // the root's output is the result as it stands
};

namespace {

std::shared_ptr<const CompiledPlan> compiled_form_of(const PhysicalPlan& plan) {
  if (std::shared_ptr<const CompiledPlan> known = std::atomic_load(&plan.compiled)) return known;
  ColumnSet printed;
  for (const std::size_t position : plan.result_positions) printed.insert(plan.root->output[position].id);
  auto compiled = std::make_shared<const CompiledPlan>(
      CompiledPlan{execution::Compiler().compile(plan.root, printed),
                   plan.result_positions == execution::first_positions(plan.root->output.size())});
  std::atomic_store(&plan.compiled, compiled);
  return compiled;
}

}  // namespace

struct Execution::State {
  explicit State(ExecutionRequest request)
      : compiled(compiled_form_of(*request.plan)), run(std::move(request), compiled->root.heavy) {}

  void start() {
    execution::QueryPermit while_opening(run);
    root = compiled->root.open_single_lane({&run, &run.cancellation(), &unreported});
    while_opening.release();
    root->prepare();
  }

  std::shared_ptr<const CompiledPlan> compiled;
  execution::Run run;
  execution::NodeCounters unreported;  // for the work above the root
  execution::FlowPtr root;
  std::exception_ptr failure;
  bool has_answered = false;
};

Execution::Execution(ExecutionRequest request) : state_(std::make_unique<State>(std::move(request))) {}

Execution::~Execution() = default;

std::optional<Batch> Execution::next() {
  State& state = *state_;
  if (state.failure) std::rethrow_exception(state.failure);
  const MemoryScope charged(state.run.request().memory.account());
  std::optional<execution::CoreClaim> claim;
  if (state.compiled->root.heavy) claim.emplace();
  state.run.start_counting_cpu();
  try {
    if (!state.root) state.start();
    std::optional<Batch> batch = state.root->next(0);
    if (!std::exchange(state.has_answered, true)) state.run.keep_plan();
    if (batch) state.run.count_result_rows(batch->rows);
    if (!batch || state.compiled->gives_result_columns) return batch;
    return execution::pick_columns(*batch, state.run.request().plan->result_positions);
  } catch (...) {
    // What reaches this thread may be only the echo of another's failure.
    state.failure = state.run.fail(std::current_exception());
    state.root.reset();
  }
  std::rethrow_exception(state.failure);
}

RunProfile Execution::profile() const { return state_->run.profile(); }

}  // namespace sluice
