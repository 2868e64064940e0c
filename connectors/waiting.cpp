#include "connectors/waiting.h"

#include <algorithm>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

namespace sluice {

std::chrono::milliseconds time_until(Deadline deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  return std::max(left, std::chrono::milliseconds::zero());
}

bool wait_until(std::mutex& mutex, std::condition_variable& changed, Cancellation& cancellation, Deadline deadline,
                const std::function<bool()>& done) {
  const Cancellation::Subscription subscription(cancellation, [&] {
    const std::lock_guard lock(mutex);
    changed.notify_all();
  });
  std::unique_lock lock(mutex);
  changed.wait_until(lock, deadline, [&] { return done() || cancellation.cancelled(); });
  return done();
}

BackgroundTasks::~BackgroundTasks() {
  std::unique_lock lock(mutex_);
  idle_.wait(lock, [&] { return running_ == 0; });
}

void BackgroundTasks::run(std::function<void()> task) noexcept {
  const auto work = [this, shared = std::make_shared<std::function<void()>>(std::move(task))] {
    std::exchange(*shared, nullptr)();  // what the task holds goes before it counts as done
    const std::lock_guard lock(mutex_);
    if (--running_ == 0) idle_.notify_all();
  };
  {
    const std::lock_guard lock(mutex_);
    ++running_;
  }
  try {
    std::thread(work).detach();
  } catch (const std::system_error&) {
    work();
  }
}

}  // namespace sluice
