#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>

#include "executor/runtime/stopwatch.h"

namespace sluice::execution {

// Work on a thread of the process's pool, charged to the run's memory account. If it throws, the run fails, unless the
// context was cancelled already. Only for runs that use threads.
class Task {
 public:
  Task(const Context& context, std::function<void()> work);
  Task(Task&&) = default;
  ~Task();  // waits

 private:
  Context context_;
  std::future<void> done_;
};

// Calls work(0) on this thread and work(1) to work(count - 1) on others. Throws if any failed.
void run_in_parallel(const Context& context, std::size_t count, const std::function<void(std::size_t)>& work);

// Called in a handler. Stops the run, or only this branch if the exception says that it is no longer wanted.
void report_failure(const Context& context);

// Does `work` on state that lanes take turns at, under their lock. A failure may leave the state half changed, so it
// stops the run before another lane gets its turn.
template <class Work>
void take_turn(const Context& context, Work work) {
  context.check_cancellation();
  try {
    work();
  } catch (...) {
    report_failure(context);
    throw;
  }
}

// Guards state that threads wait on. Every wait ends on cancellation.
class Monitor {
 public:
  // Does `action` under the lock.
  template <class Action>
  auto update(Action action) {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
    return action();
  }

  // Does `action` under the lock, as soon as `ready` is true.
  template <class Ready, class Action>
  auto update_when(const Context& context, Ready ready, Action action) {
    // Declared before the lock, since subscribing and unsubscribing must happen outside it.
    std::optional<Cancellation::Subscription> subscription;
    std::unique_lock lock(mutex_);
    if (!ready()) {
      const Stopwatch waiting(context, &context.counters->wait_time);
      lock.unlock();
      subscription.emplace(*context.cancellation, [this] { update([] {}); });
      lock.lock();
      changed_.wait(lock, [&] { return ready() || context.cancellation->cancelled(); });
      context.check_cancellation();
    }
    changed_.notify_all();
    return action();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace sluice::execution
