#include "executor/runtime/task.h"

#include <pthread.h>

#include <deque>
#include <utility>

namespace sluice::execution {
namespace {

// Tasks block on sources and on each other, so none may queue behind another: the pool grows to the demand, which
// admission bounds, and shrinks when idle.
class ThreadPool {
 public:
  static ThreadPool& instance() {
    static auto* const pool = new ThreadPool;  // never destroyed, since its threads are detached
    return *pool;
  }

  void submit(std::packaged_task<void()> job) {
    {
      const std::lock_guard lock(mutex_);
      if (jobs_.size() >= idle_) add_thread();
      jobs_.push_back(std::move(job));
    }
    arrived_.notify_one();
  }

 private:
  // As deep as the threads that bind and plan, since expressions and plans are walked by recursion.
  static constexpr std::size_t kStackBytes = std::size_t{64} << 20U;
  static constexpr std::chrono::seconds kIdleTime{60};

  void add_thread() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread{};
    const auto body = [](void* /*unused*/) -> void* {
      instance().serve();
      return nullptr;
    };
    const int error = pthread_create(&thread, &attributes, body, nullptr);
    pthread_attr_destroy(&attributes);
    if (error != 0) throw SqlError(SqlState::InsufficientResources, "could not start a worker thread");
    ++idle_;
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (arrived_.wait_for(lock, kIdleTime, [this] { return !jobs_.empty(); })) {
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
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::packaged_task<void()>> jobs_;
  std::size_t idle_ = 0;
};

void run_guarded(const Context& context, const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    report_failure(context);
  }
}

}  // namespace

void report_failure(const Context& context) {
  try {
    throw;
  } catch (const SqlError& error) {
    // A shared result may learn of a stop before the branch that reads it does.
    if (is_stop(error)) stop(*context.cancellation);
    if (!context.cancellation->cancelled()) context.run->fail(std::current_exception());
  } catch (...) {
    context.run->fail(std::current_exception());
  }
}

Task::Task(const Context& context, std::function<void()> work) : context_(context) {
  std::packaged_task<void()> job([context, work = std::move(work)] {
    const MemoryScope charged(context.run->request().memory.account());
    context.run->start_counting_cpu();
    const Stopwatch working(context, &context.counters->own_time);
    run_guarded(context, work);
  });
  done_ = job.get_future();
  ThreadPool::instance().submit(std::move(job));
}

Task::~Task() {
  if (!done_.valid()) return;
  const Stopwatch waiting(context_, nullptr);
  done_.wait();
}

void run_in_parallel(const Context& context, std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 1) return work(0);
  std::vector<Task> tasks;
  tasks.reserve(count);
  run_guarded(context, [&] {
    for (std::size_t index = 1; index < count; ++index) tasks.emplace_back(context, [&work, index] { work(index); });
    work(0);
  });
  tasks.clear();
  context.check_cancellation();
}

}  // namespace sluice::execution
