#include "executor/runtime/flow.h"

#include <utility>

#include "executor/runtime/task.h"

namespace sluice::execution {
namespace {

class EmptyFlow final : public Flow {
 public:
  std::size_t prepare() override { return 1; }
  std::optional<Batch> next(std::size_t /*lane*/) override { return std::nullopt; }
};

}  // namespace

FlowPtr empty_flow() { return std::make_unique<EmptyFlow>(); }

void drain(const Context& context, Flow& flow, std::size_t lanes,
           const std::function<void(std::size_t, Batch)>& consume) {
  run_in_parallel(context, lanes, [&](std::size_t lane) {
    while (std::optional<Batch> batch = flow.next(lane)) {
      context.check_cancellation();
      if (batch->rows != 0) consume(lane, std::move(*batch));
    }
  });
}

void drain_serially(const Context& context, Flow& flow, const std::function<void(Batch)>& consume) {
  std::mutex mutex;
  drain(context, flow, flow.prepare(), [&](std::size_t /*lane*/, Batch batch) {
    const std::lock_guard lock(mutex);
    take_turn(context, [&] { consume(std::move(batch)); });
  });
}

Branch::Branch(const Context& outer) : context_(outer) {
  if (outer.run->uses_threads()) context_.cancellation = &cancellation_.emplace(outer.cancellation);
}

void Branch::stop() {
  if (cancellation_) execution::stop(*cancellation_);
}

}  // namespace sluice::execution
