#include "executor/join/join_input.h"

#include <algorithm>
#include <utility>

#include "executor/join/held_rows.h"

namespace sluice::execution {

JoinInput::JoinInput(const JoinSide& side, const Context& context, std::list<Feed>* feeds)
    : side_(side), branch_(context), feeds_(feeds), flow_(side.stage.open(branch_.context())) {}

std::size_t JoinInput::prepare() {
  if (lane_ended_.empty()) {
    lane_ended_.resize(flow_->prepare());
    open_lanes_ = lane_ended_.size();
  }
  return std::max(read_to_end_ ? 1 : lane_ended_.size(), context().lanes_for(rows_));
}

std::optional<Batch> JoinInput::next(std::size_t lane) {
  if (const std::size_t index = taken_++; index < ahead_.size()) return std::exchange(ahead_[index], {});
  return read(lane);
}

std::optional<Batch> JoinInput::read(std::size_t lane) {
  if (lane >= lane_ended_.size() || lane_ended_[lane] != 0) return std::nullopt;
  std::optional<Batch> batch = flow_->next(lane);
  if (batch) {
    batch = side_.projection.apply(*batch, context().bindings());
  } else {
    lane_ended_[lane] = 1;
    if (--open_lanes_ != 0) return std::nullopt;
    read_to_end_ = true;
  }
  if (feeds_ == nullptr) return batch;
  for (Feed& feed : *feeds_) {
    batch ? feed.collector.add(context(), pick_columns(*batch, feed.keys)) : feed.collector.complete();
  }
  return batch;
}

void JoinInput::read_ahead(const std::function<bool()>& wanted) {
  prepare();
  run_in_parallel(context(), lane_ended_.size(), [&](std::size_t lane) {
    while (wanted()) {
      std::optional<Batch> batch = read(lane);
      if (!batch) return;
      // The waste of a first batch is bounded, and most joins of short queries have no other.
      Batch kept = rows_ == 0 ? std::move(*batch) : compacted(std::move(*batch));
      bytes_ += rows_ == 0 ? bytes_of(kept) : kept.footprint();
      rows_ += kept.rows;
      const std::lock_guard lock(mutex_);
      ahead_.push_back(std::move(kept));
    }
  });
}

std::size_t JoinInput::bytes_to_hold() const { return bytes_ + rows_ * kIndexBytesPerRow; }

Batch JoinInput::take_rows_read_ahead() {
  if (ahead_.size() == 1) return std::exchange(ahead_.front(), {});
  BatchBuilder all(rows_);
  for (Batch& batch : ahead_) {
    context().check_cancellation();
    all.append(std::exchange(batch, {}));
  }
  return all.finish();
}

}  // namespace sluice::execution
