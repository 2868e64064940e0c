#include "executor/runtime/run.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace sluice::execution {
namespace {

std::size_t degree_of_parallelism(const Settings& settings) {
  if (settings.text("pdqpriority") == "0") return 1;
  const std::int64_t degree = settings.integer("default_degree_of_parallelism");
  const std::string& cap = settings.text("parallel_num_esps");
  std::int64_t most = 0;  // stays 0 for "system"
  std::from_chars(cap.data(), cap.data() + cap.size(), most);
  return std::max<std::int64_t>(1, most > 0 ? std::min(degree, most) : degree);
}

double milliseconds(const Counter& nanoseconds) { return static_cast<double>(nanoseconds.load()) / 1e6; }

}  // namespace

void raise_to(Counter& counter, std::uint64_t value) {
  std::uint64_t seen = counter.load(std::memory_order_relaxed);
  while (seen < value && !counter.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
}

std::uint64_t nanoseconds_since(Clock::time_point start) {
  return std::chrono::duration_cast<std::chrono::nanoseconds>(Clock::now() - start).count();
}

Run::Run(ExecutionRequest request, bool worth_threads)
    : request_(std::move(request)),
      batch_rows_(request_.settings.integer("batch_rows")),
      degree_(worth_threads ? degree_of_parallelism(request_.settings) : 1),
      counters_(request_.plan->node_count) {
  if (degree_ > 1) own_cancellation_.emplace(&request_.cancellation);
  request_.session.cancellation = &cancellation();
}

std::exception_ptr Run::fail(std::exception_ptr failure) {
  {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
  }
  if (own_cancellation_) stop(*own_cancellation_);
  return failure_;
}

bool Run::reserve_early_query(const Source& source) {
  const std::lock_guard lock(mutex_);
  const std::size_t sent = std::ranges::count(early_queries_, &source);
  if (sent != 0 && sent >= request_.sources.concurrency(source)) return false;
  early_queries_.push_back(&source);
  return true;
}

void Run::record(std::string& field, std::string text) {
  const std::lock_guard lock(mutex_);
  field = std::move(text);
}

RunProfile Run::profile() const {
  const std::lock_guard lock(mutex_);
  RunProfile profile;
  profile.reserve(counters_.size());
  for (const NodeCounters& node : counters_) {
    profile.push_back({.loops = node.loops,
                       .rows = node.rows,
                       .batches = node.batches,
                       .workers = static_cast<std::uint32_t>(node.workers),
                       .first_row_ms = milliseconds(node.first_row_time),
                       .total_ms = milliseconds(node.total_time),
                       .own_ms = milliseconds(node.own_time),
                       .wait_ms = milliseconds(node.wait_time),
                       .peak_memory = node.peak_memory,
                       .spilled_bytes = node.spilled_bytes,
                       .strategy = node.strategy,
                       .queries = node.queries,
                       .bytes = node.bytes,
                       .keys_sent = node.keys_sent,
                       .first_sql = node.first_sql});
  }
  return profile;
}

void QueryPermit::release() {
  Run* run = std::exchange(run_, nullptr);
  if (run != nullptr && --run->permits_ == 0) run->request_.sources.finish();
}

void stop(Cancellation& cancellation) {
  cancellation.cancel(SqlError(SqlState::QueryCanceled, "no more rows were needed"));
}

}  // namespace sluice::execution
