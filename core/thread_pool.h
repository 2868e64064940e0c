#pragma once

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <optional>

namespace sluice {

// Like std::thread, but with the stack that it takes to parse, plan and run the most deeply nested statement.
// The caller joins or detaches it. Nothing when the system has no thread to give.
std::optional<pthread_t> start_deep_thread(std::function<void()> body);

// Such threads, started on demand. Thread-safe. It must never be destroyed, since they are detached.
class ThreadPool {
 public:
  // A thread ends after `idle_time` without a job, if that is given.
  ThreadPool(std::size_t max_threads, std::optional<std::chrono::seconds> idle_time)
      : max_threads_(max_threads), idle_time_(idle_time) {}

  void submit(std::packaged_task<void()> job);

 private:
  void serve();
  bool await_job(std::unique_lock<std::mutex>& lock);

  const std::size_t max_threads_;
  const std::optional<std::chrono::seconds> idle_time_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::packaged_task<void()>> jobs_;
  std::size_t threads_ = 0;
  std::size_t idle_ = 0;
};

}  // namespace sluice
