// The flows that a Stage puts around an operator's own.

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "executor/runtime/flow.h"
#include "executor/runtime/task.h"

namespace sluice::execution {
namespace {

// Keeps the promises of Stage::open() for any operator.
class MeteredFlow final : public Flow {
 public:
  MeteredFlow(const Stage& stage, const Context& outer) : context_(outer) {
    context_.counters = &outer.run->counters(stage.node->id);
    if (timed()) start_ = Clock::now();
    const Stopwatch working(context_, &counters().own_time);
    inner_ = stage.factory(context_);
  }
  ~MeteredFlow() override { finish(); }

  std::size_t prepare() override {
    const Stopwatch working(context_, &counters().own_time);
    context_.check_cancellation();
    add_alone(counters().loops, 1);
    counters().running.store(true, std::memory_order_relaxed);
    lanes_.resize(inner_->prepare());
    open_lanes_.store(lanes_.size(), std::memory_order_relaxed);
    raise_to(counters().workers, lanes_.size());
    return lanes_.size();
  }

  std::optional<Batch> next(std::size_t index) override {
    const Stopwatch working(context_, &counters().own_time);
    context_.check_cancellation();
    Lane& lane = lanes_[index];
    if (lane.handed_over == lane.batch.rows && !refill(lane, index)) return std::nullopt;
    const std::size_t rows = std::min(context_.batch_rows(), lane.batch.rows - lane.handed_over);
    counters().count_batch(rows, lanes_.size());
    lane.rows += rows;
    if (timed() && counters().first_row_time == 0) counters().first_row_time = nanoseconds_since(start_);
    if (rows == lane.batch.rows) return std::exchange(lane.batch, {});
    lane.handed_over += rows;
    return lane.batch.slice(lane.handed_over - rows, rows);
  }

 private:
  struct Lane {
    Batch batch;
    std::size_t handed_over = 0;
    std::uint64_t rows = 0;
    bool ended = false;
  };

  bool timed() const { return context_.run->request().timed; }
  NodeCounters& counters() const { return *context_.counters; }

  bool refill(Lane& lane, std::size_t index) {
    lane.batch = {};
    lane.handed_over = 0;
    while (!lane.ended) {
      std::optional<Batch> batch = inner_->next(index);
      if (!batch) {
        lane.ended = true;
        if (lanes_.size() > 1) context_.run->add_worker_rows(counters(), index, lane.rows);
        if (lanes_.size() == 1 || --open_lanes_ == 0) finish();
      } else if (batch->rows != 0) {
        lane.batch = std::move(*batch);
        return true;
      }
      context_.check_cancellation();
    }
    return false;
  }

  void finish() {
    if (inner_ && timed()) add(counters().total_time, nanoseconds_since(start_));
    inner_.reset();
    counters().running.store(false, std::memory_order_relaxed);
    counters().memory.store(0, std::memory_order_relaxed);
  }

  Context context_;
  Clock::time_point start_;
  FlowPtr inner_;
  absl::InlinedVector<Lane, 1> lanes_;
  std::atomic<std::size_t> open_lanes_ = 0;
};

// Gives the lanes of its input as one. Workers run ahead of the reader by a few batches only.
class GatherFlow final : public Flow {
 public:
  GatherFlow(const Stage& stage, const Context& outer) : branch_(outer), input_(stage.open(branch_.context())) {}
  ~GatherFlow() override {
    if (!workers_.empty()) branch_.stop();
  }

  std::size_t prepare() override {
    lanes_ = input_->prepare();
    if (lanes_ == 1) return 1;
    workers_.reserve(lanes_);
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      workers_.emplace_back(branch_.context(), [this, lane] { pull(lane); });
    }
    return 1;
  }

  std::optional<Batch> next(std::size_t /*lane*/) override {
    if (lanes_ == 1) return input_->next(0);
    return monitor_.update_when(
        branch_.context(), [&] { return !queue_.empty() || ended_lanes_ == lanes_; },
        [&]() -> std::optional<Batch> {
          if (queue_.empty()) return std::nullopt;
          Batch batch = std::move(queue_.front());
          queue_.pop_front();
          return batch;
        });
  }

 private:
  void pull(std::size_t lane) {
    constexpr std::size_t kLeastShares = 16;
    constexpr std::size_t kMostQueuedBytes = std::size_t{8} << 20U;
    constexpr std::size_t kMostQueuedBatches = 32;
    const std::size_t room = branch_.context().memory_share(kLeastShares, kMostQueuedBytes);
    while (std::optional<Batch> batch = input_->next(lane)) {
      const std::size_t most = std::clamp<std::size_t>(room / (batch->footprint() + 1), 1, kMostQueuedBatches);
      monitor_.update_when(
          branch_.context(), [&] { return queue_.size() < most; }, [&] { queue_.push_back(std::move(*batch)); });
    }
    monitor_.update([&] { ++ended_lanes_; });
  }

  Branch branch_;
  FlowPtr input_;
  std::size_t lanes_ = 0;
  Monitor monitor_;
  std::deque<Batch> queue_;
  std::size_t ended_lanes_ = 0;
  std::vector<Task> workers_;
};

}  // namespace

FlowPtr Stage::open(const Context& outer) const { return std::make_unique<MeteredFlow>(*this, outer); }

FlowPtr Stage::open_single_lane(const Context& outer) const {
  if (outer.run->degree() == 1) return open(outer);
  return std::make_unique<GatherFlow>(*this, outer);
}

}  // namespace sluice::execution
