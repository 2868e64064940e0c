#pragma once

#include "executor/runtime/context.h"

namespace sluice::execution {

// While it lives, adds this thread's time to a counter, less that of the stopwatches inside it. Only in timed runs.
class Stopwatch {
 public:
  Stopwatch(const Context& context, Counter* counter) : running_(context.run->request().timed), counter_(counter) {
    if (running_) start();
  }
  ~Stopwatch() {
    if (running_) finish();
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

 private:
  void start();
  void finish();

  bool running_;
  Counter* counter_;  // null for time that counts for nobody
  Clock::time_point start_;
  std::uint64_t earlier_nested_time_ = 0;
};

}  // namespace sluice::execution
