#include "executor/runtime/run.h"

#include <algorithm>
#include <charconv>
#include <ctime>
#include <utility>

namespace sluice::execution {
namespace {

std::size_t degree_of_parallelism(const Settings& settings) {
  if (settings.integer("pdqpriority") == 0) return 1;
  const std::int64_t degree = settings.integer("default_degree_of_parallelism");
  const std::string& cap = settings.text("parallel_num_esps");
  std::int64_t most = 0;  // stays 0 for "system"
  std::from_chars(cap.data(), cap.data() + cap.size(), most);
  return std::max<std::int64_t>(1, most > 0 ? std::min(degree, most) : degree);
}

constexpr std::uint64_t kNanosecondsPerSecond = 1'000'000'000;

constexpr std::string_view kStopMessage = "no more rows were needed";

thread_local std::uint64_t cpu_counted_until = 0;

std::uint64_t read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kNanosecondsPerSecond + time.tv_nsec;
}

std::uint64_t present_second() { return read_clock(CLOCK_MONOTONIC_COARSE) / kNanosecondsPerSecond; }

std::uint64_t limit_of(const ExecutionRequest& request, std::string_view setting) {
  return request.settings.integer(setting);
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

void NodeCounters::count_batch(std::size_t size) {
  add(rows, size);
  add(batches, 1);
  const std::uint64_t now = present_second();
  if (std::uint64_t then = second; then != now && second.compare_exchange_strong(then, now)) {
    const std::uint64_t counted = rows_in_second.exchange(0);
    rows_in_second_before = then + 1 == now ? counted : 0;
  }
  add(rows_in_second, size);
}

std::uint64_t NodeCounters::rows_in_last_second() const {
  const std::uint64_t now = present_second();
  if (second == now) return rows_in_second_before;
  return second + 1 == now ? rows_in_second.load() : 0;
}

Run::Run(ExecutionRequest request, bool worth_threads)
    : request_(std::move(request)),
      batch_rows_(request_.settings.integer("batch_rows")),
      source_degree_(worth_threads ? degree_of_parallelism(request_.settings) : 1),
      result_rows_{limit_of(request_, "query_max_rows")},
      source_bytes_{limit_of(request_, "query_max_source_bytes") << 10U},
      cpu_{limit_of(request_, "query_limit_sql_process_cpu") * kNanosecondsPerSecond},
      counters_(request_.plan->node_count) {
  if (uses_threads()) own_cancellation_.emplace(&request_.cancellation);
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

void Run::give_up_plan(const RowsSeen& seen) {
  const std::lock_guard lock(mutex_);
  if (keeps_plan_) return;
  given_up_for_ = seen;
  throw Misestimate(seen);
}

void Run::keep_plan() {
  const std::lock_guard lock(mutex_);
  if (given_up_for_) throw Misestimate(*given_up_for_);
  keeps_plan_ = true;
}

void Run::count_result_rows(std::size_t rows) {
  if (!result_rows_.is_passed_by(rows)) return;
  throw SqlError(SqlState::ConfigurationLimitExceeded, "the result has more rows than query_max_rows ({})",
                 result_rows_.limit);
}

void Run::count_source_bytes(std::uint64_t bytes) {
  if (!source_bytes_.is_passed_by(bytes)) return;
  throw SqlError(SqlState::ConfigurationLimitExceeded,
                 "the statement read more from its sources than query_max_source_bytes ({} kB)",
                 source_bytes_.limit >> 10U);
}

void Run::start_counting_cpu() const {
  if (cpu_.limit != 0) cpu_counted_until = read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void Run::count_thread_cpu() {
  const std::uint64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (!cpu_.is_passed_by(now - std::exchange(cpu_counted_until, now))) return;
  throw SqlError(SqlState::ConfigurationLimitExceeded,
                 "the statement used more processor time than query_limit_sql_process_cpu ({} s)",
                 cpu_.limit / kNanosecondsPerSecond);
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

void Run::add_worker_rows(NodeCounters& node, std::size_t lane, std::uint64_t rows) {
  const std::lock_guard lock(mutex_);
  node.worker_rows.resize(std::max(node.worker_rows.size(), lane + 1));
  node.worker_rows[lane] += rows;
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
                       .first_sql = node.first_sql,
                       .worker_rows = node.worker_rows,
                       .running = node.running,
                       .rows_in_last_second = node.rows_in_last_second(),
                       .memory = node.memory});
  }
  return profile;
}

void QueryPermit::release() {
  Run* run = std::exchange(run_, nullptr);
  if (run != nullptr && --run->permits_ == 0) run->request_.sources.finish();
}

void stop(Cancellation& cancellation) { cancellation.cancel(SqlError(SqlState::QueryCanceled, "{}", kStopMessage)); }

bool is_stop(const SqlError& error) { return error.state() == SqlState::QueryCanceled && error.what() == kStopMessage; }

}  // namespace sluice::execution
