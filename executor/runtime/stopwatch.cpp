#include "executor/runtime/stopwatch.h"

#include <algorithm>
#include <utility>

namespace sluice::execution {
namespace {

thread_local std::uint64_t nested_time = 0;

}  // namespace

void Stopwatch::start() {
  start_ = Clock::now();
  earlier_nested_time_ = std::exchange(nested_time, 0);
}

void Stopwatch::finish() {
  const std::uint64_t elapsed = nanoseconds_since(start_);
  if (counter_ != nullptr) add(*counter_, elapsed - std::min(elapsed, nested_time));
  nested_time = earlier_nested_time_ + elapsed;
}

}  // namespace sluice::execution
