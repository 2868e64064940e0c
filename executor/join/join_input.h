#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <vector>

#include "executor/join/join_spec.h"

namespace sluice::execution {

// An input of a join. It can be read ahead, to learn its size or to keep its source busy, before the join decides
// whether to hold or to stream it. As a flow, it gives the rows that were read ahead and then the rest.
class JoinInput final : public Flow {
 public:
  struct Feed {
    explicit Feed(const FeedSpec& spec) : keys(spec.keys), collector(spec.handle, spec.types, spec.limits) {}
    const Positions& keys;
    KeyCollector collector;
  };

  // Its rows go to `feeds` as they are read.
  JoinInput(const JoinSide& side, const Context& context, std::list<Feed>* feeds);

  std::size_t prepare() override;  // may be called again
  std::optional<Batch> next(std::size_t lane) override;

  // Stops at the input's end, or when `wanted` is false.
  void read_ahead(const std::function<bool()>& wanted);
  // These three are thread-safe.
  bool read_to_end() const { return read_to_end_; }
  std::size_t rows_read_ahead() const { return rows_; }
  std::size_t bytes_to_hold() const;  // of those rows, with an index

  std::span<const Batch> batches_read_ahead() const { return ahead_; }
  Batch take_rows_read_ahead();

  const Context& context() const { return branch_.context(); }
  void stop() { branch_.stop(); }

 private:
  std::optional<Batch> read(std::size_t lane);

  const JoinSide& side_;
  Branch branch_;
  std::list<Feed>* feeds_;
  FlowPtr flow_;
  std::vector<std::uint8_t> lane_ended_;
  std::atomic<std::size_t> open_lanes_ = 0;
  std::atomic<bool> read_to_end_ = false;
  std::mutex mutex_;
  std::vector<Batch> ahead_;
  std::atomic<std::size_t> taken_ = 0;
  std::atomic<std::size_t> rows_ = 0;
  std::atomic<std::size_t> bytes_ = 0;
};

}  // namespace sluice::execution
