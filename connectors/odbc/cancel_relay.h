#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "core/cancellation.h"

namespace sluice {

// While it lives, a cancel calls `interrupt`. That may block, and does nothing between two calls of the driver, so a
// thread of its own repeats it.
class CancelRelay {
 public:
  CancelRelay(Cancellation& cancellation, std::function<void()> interrupt);
  ~CancelRelay();

 private:
  void run();

  std::function<void()> interrupt_;
  std::mutex mutex_;
  std::condition_variable ended_;
  bool done_ = false;
  std::thread thread_;
  std::optional<Cancellation::Subscription> subscription_;
};

}  // namespace sluice
