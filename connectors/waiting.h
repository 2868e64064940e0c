#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>

#include "core/cancellation.h"

namespace sluice {

using Deadline = std::chrono::steady_clock::time_point;

inline Deadline deadline_after(std::chrono::steady_clock::duration time) {
  return std::chrono::steady_clock::now() + time;
}
std::chrono::milliseconds time_until(Deadline deadline);  // not negative

// Sleeps until `done`, which runs with `mutex` held, is true, or until the deadline or a cancel. Returns `done`'s last
// answer. The caller must not hold `mutex`.
bool wait_until(std::mutex& mutex, std::condition_variable& changed, Cancellation& cancellation, Deadline deadline,
                const std::function<bool()>& done);

// Runs short blocking work, such as connecting, on threads of its own. Its destructor waits for them.
class BackgroundTasks {
 public:
  ~BackgroundTasks();
  void run(std::function<void()> task) noexcept;  // runs it in place if no thread is to be had

 private:
  std::mutex mutex_;
  std::condition_variable idle_;
  std::size_t running_ = 0;
};

}  // namespace sluice
