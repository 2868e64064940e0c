#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "executor/runtime/context.h"

namespace sluice::execution {

// The state of one operator in one run. Its rows come in lanes, which different threads may pull at once, so a chain of
// flows from a source up to a blocking operator is a pipeline with one worker per lane. Ordered rows have one lane.
//
// Making a flow sends the source queries that depend on nothing, and does not block. Destroying it stops them.
class Flow {
 public:
  virtual ~Flow() = default;
  // Does what must precede the first row, and returns the number of lanes: at least 1. Called once.
  virtual std::size_t prepare() = 0;
  // The lane's next rows, or nullopt at its end. Only the flows that a Stage opens promise a batch that is neither
  // empty nor longer than batch_rows, and may be pulled again after their end.
  virtual std::optional<Batch> next(std::size_t lane) = 0;
};

using FlowPtr = std::unique_ptr<Flow>;
using FlowFactory = std::function<FlowPtr(const Context&)>;

// A node of the plan, compiled. Const, and shared by every run.
struct Stage {
  const PhysicalNode* node;
  FlowFactory factory;
  bool heavy;  // by the estimates, there is enough work in it or below it to pay for a thread

  // The flow also counts rows and time, checks for cancellation, and frees the operator's state at its end.
  FlowPtr open(const Context& outer) const;
  // The same, with all rows in one lane.
  FlowPtr open_single_lane(const Context& outer) const;
};

// Makes a FlowType(spec, context) for each run.
template <class FlowType, class Spec>
FlowFactory flow_factory(Spec spec) {
  return [spec = std::make_shared<const Spec>(std::move(spec))](const Context& context) -> FlowPtr {
    return std::make_unique<FlowType>(*spec, context);
  };
}

FlowPtr empty_flow();

// Pulls all lanes of a prepared flow to their end, each on a thread of its own.
void drain(const Context& context, Flow& flow, std::size_t lanes,
           const std::function<void(std::size_t lane, Batch batch)>& consume);
// Prepares the flow and hands over all its batches, one at a time.
void drain_serially(const Context& context, Flow& flow, const std::function<void(Batch batch)>& consume);

// A part of the plan that can be stopped alone while other threads work in it.
class Branch {
 public:
  explicit Branch(const Context& outer);

  const Context& context() const { return context_; }
  void stop();

 private:
  std::optional<Cancellation> cancellation_;
  Context context_;
};

}  // namespace sluice::execution
