#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "core/error.h"

namespace sluice {

// Tells every thread that works for a statement to stop, and why. Thread-safe.
class Cancellation {
 public:
  // Calls `wake` once, on the cancelling thread, or at once if that has happened. `wake` must not block, and must not
  // use this Cancellation beyond cancelled() and check().
  class Subscription {
   public:
    Subscription(Cancellation& cancellation, std::function<void()> wake);
    ~Subscription();
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;

   private:
    friend class Cancellation;
    Cancellation& cancellation_;
    std::function<void()> wake_;
  };

  Cancellation() = default;
  // Is cancelled when `parent`, which must outlive it, is.
  explicit Cancellation(Cancellation* parent);

  void cancel(const SqlError& reason);  // the first reason stands
  bool cancelled() const { return cancelled_.load(std::memory_order_acquire); }
  void check() const {
    if (cancelled()) throw SqlError(*reason_);
  }

  // Waits for poll() `events` on `descriptor`. Returns those that came, or 0 at the timeout; throws when cancelled.
  int wait_for(int descriptor, int events, std::chrono::milliseconds timeout);

 private:
  std::mutex mutex_;
  std::atomic<bool> cancelled_ = false;
  std::unique_ptr<SqlError> reason_;
  std::vector<Subscription*> subscriptions_;
  std::unique_ptr<Subscription> parent_;
};

inline void check_cancelled(const Cancellation* cancellation) {
  if (cancellation != nullptr) cancellation->check();
}

}  // namespace sluice
