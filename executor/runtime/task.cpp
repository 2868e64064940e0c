#include "executor/runtime/task.h"

#include <cstdint>
#include <utility>

#include "core/scheduling.h"
#include "core/thread_pool.h"

namespace sluice::execution {
namespace {

// Tasks block on sources and on each other, so none may queue behind another: the pool grows to the demand, which
// admission bounds, and shrinks when idle.
ThreadPool& task_threads() {
  static auto* const pool = new ThreadPool(SIZE_MAX, std::chrono::seconds(10));
  return *pool;
}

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
    stand_back();
    const MemoryScope charged(context.run->request().memory.account());
    context.run->start_counting_cpu();
    const Stopwatch working(context, &context.counters->own_time);
    run_guarded(context, work);
  });
  done_ = job.get_future();
  task_threads().submit(std::move(job));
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
