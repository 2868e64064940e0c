#include "connectors/odbc/read_ahead.h"

#include <utility>

namespace sluice {

ReadAhead::ReadAhead(RowFetcher& fetcher) : fetcher_(fetcher), thread_([this] { run(); }) {}

ReadAhead::~ReadAhead() {
  stop({});
  thread_.join();
}

RawRows ReadAhead::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !blocks_.empty() || failure_; });
  if (blocks_.empty()) std::rethrow_exception(failure_);
  RawRows block = std::move(blocks_.front());
  blocks_.pop_front();
  changed_.notify_all();
  return block;
}

bool ReadAhead::stop(std::chrono::milliseconds patience) {
  fetcher_.interrupt();
  std::unique_lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
  return changed_.wait_for(lock, patience, [&] { return ended_; });
}

void ReadAhead::run() {
  std::exception_ptr failure;
  try {
    while (hand_over(fetcher_.fetch())) continue;
  } catch (...) {
    failure = std::current_exception();
  }
  const std::lock_guard lock(mutex_);
  failure_ = std::move(failure);
  ended_ = true;
  changed_.notify_all();
}

// Returns whether to fetch another, once there is room for it. A block with huge values has the room to itself.
bool ReadAhead::hand_over(RawRows block) {
  constexpr std::size_t kMostBlocks = 4;
  constexpr std::size_t kHugeBytes = std::size_t{4} << 20U;
  const bool last = block.last;
  const std::size_t most = block.bytes() < kHugeBytes ? kMostBlocks : 1;
  std::unique_lock lock(mutex_);
  blocks_.push_back(std::move(block));
  changed_.notify_all();
  changed_.wait(lock, [&] { return last || stopping_ || blocks_.size() < most; });
  return !last && !stopping_;
}

}  // namespace sluice
