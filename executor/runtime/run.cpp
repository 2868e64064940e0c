#include "executor/runtime/run.h"

#include <algorithm>
#include <charconv>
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

constexpr std::string_view kStopMessage = "no more rows were needed";

thread_local std::uint64_t cpu_counted_until = 0;

std::uint64_t limit_of(const ExecutionRequest& request, std::string_view setting) {
  return request.settings.integer(setting);
}

}  // namespace

Run::Run(ExecutionRequest request, bool worth_threads)
    : request_(std::move(request)),
      batch_rows_(request_.settings.integer("batch_rows")),
      uses_threads_(worth_threads && degree_of_parallelism(request_.settings) > 1),
      source_degree_(uses_threads_ ? CoreClaim::fair_share(degree_of_parallelism(request_.settings)) : 1),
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
  for (const NodeCounters& node : counters_) profile.push_back(node.profile());
  return profile;
}

void QueryPermit::release() {
  Run* run = std::exchange(run_, nullptr);
  if (run != nullptr && --run->permits_ == 0) run->request_.sources.finish();
}

void stop(Cancellation& cancellation) { cancellation.cancel(SqlError(SqlState::QueryCanceled, "{}", kStopMessage)); }

bool is_stop(const SqlError& error) { return error.state() == SqlState::QueryCanceled && error.what() == kStopMessage; }

}  // namespace sluice::execution
