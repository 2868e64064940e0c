#include "core/thread_pool.h"

#include <memory>
#include <utility>

#include "core/error.h"

namespace sluice {

std::optional<pthread_t> start_deep_thread(std::function<void()> body) {
  using Body = std::function<void()>;
  constexpr std::size_t kStackBytes = std::size_t{64} << 20U;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  const auto run = [](void* argument) -> void* {
    (*std::unique_ptr<Body>(static_cast<Body*>(argument)))();
    return nullptr;
  };
  auto* const owned = new Body(std::move(body));
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, run, owned) == 0;
  pthread_attr_destroy(&attributes);
  if (started) return thread;
  delete owned;
  return std::nullopt;
}

void ThreadPool::submit(std::packaged_task<void()> job) {
  {
    const std::lock_guard lock(mutex_);
    if (jobs_.size() >= idle_ && threads_ < max_threads_) {
      const std::optional<pthread_t> thread = start_deep_thread([this] { serve(); });
      if (!thread) throw SqlError(SqlState::InsufficientResources, "could not start a worker thread");
      pthread_detach(*thread);
      ++threads_;
      ++idle_;
    }
    jobs_.push_back(std::move(job));
  }
  arrived_.notify_one();
}

bool ThreadPool::await_job(std::unique_lock<std::mutex>& lock) {
  const auto has_job = [this] { return !jobs_.empty(); };
  if (idle_time_) return arrived_.wait_for(lock, *idle_time_, has_job);
  arrived_.wait(lock, has_job);
  return true;
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  while (await_job(lock)) {
    std::packaged_task<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    --idle_;
    lock.unlock();
    job();
    job = {};
    lock.lock();
    ++idle_;
  }
  --idle_;
  --threads_;
}

}  // namespace sluice
