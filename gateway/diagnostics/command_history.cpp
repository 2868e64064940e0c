#include "gateway/diagnostics/command_history.h"

#include <algorithm>
#include <utility>

#include "core/text/utf8.h"
#include "core/time/calendar.h"
#include "executor/execution.h"
#include "gateway/diagnostics/plan_review.h"

namespace sluice {
namespace {

constexpr std::size_t kKeptCommands = 1000;  // of each kind
constexpr std::size_t kKeptSourceQueries = 16;
constexpr std::size_t kKeptTextBytes = 2048;
constexpr std::chrono::milliseconds kWorthReview{10};
constexpr std::chrono::milliseconds kSlow{500};

std::string clipped(std::string_view text) { return std::string(clip_to_bytes(text, kKeptTextBytes)); }

std::optional<CommandFailure> failure_of(const SqlError* error) {
  if (error == nullptr) return std::nullopt;
  return CommandFailure{code_of(error->state()), clipped(error->what())};
}

void count(CommandTotals& totals, Clock::duration elapsed, const CommandFigures& figures, const SqlError* error) {
  ++(error == nullptr ? totals.succeeded : totals.failed[code_of(error->state()).substr(0, 2)]);
  const auto& bounds = CommandTotals::kSecondsBounds;
  const double seconds = in_seconds(elapsed);
  ++totals.by_duration[std::lower_bound(bounds.begin(), bounds.end(), seconds) - bounds.begin()];
  totals.elapsed += elapsed;
  totals.queued += figures.queued;
  totals.rows += figures.rows;
  totals.spilled_bytes += figures.spilled_bytes;
  if (figures.planning.count() > 0 && !figures.cached_result) {
    ++(figures.cached_plan ? totals.plans_reused : totals.plans_made);
  }
}

}  // namespace

void CommandTrace::keep_secret(Secrecy secrecy) {
  const std::lock_guard lock(mutex_);
  facts_.secrecy = secrecy;
}

void CommandTrace::source_started(const SourceCommand& command) {
  const Instant now = Clock::now();
  const auto delay = std::chrono::duration_cast<std::chrono::microseconds>(now - facts_.started);
  SourceQueryFacts query = {
      command.id, command.source->name, command.backend, clipped(command.query->sql), facts_.started_at + delay.count(),
      now};
  const std::lock_guard lock(mutex_);
  ++facts_.source_query_count;
  std::vector<SourceQueryFacts>& kept = facts_.source_queries;
  if (kept.size() == kKeptSourceQueries) kept.erase(kept.begin() + kKeptSourceQueries / 2);
  kept.push_back(std::move(query));
}

void CommandTrace::source_ended(const SourceCommand& command) {
  const std::lock_guard lock(mutex_);
  facts_.source_bytes += command.bytes;
  for (SourceQueryFacts& query : facts_.source_queries) {
    if (query.id != command.id || query.elapsed) continue;
    query.elapsed = command.elapsed;
    query.rows = command.rows;
    query.bytes = command.bytes;
    query.complete = command.complete;
    query.failure = failure_of(command.error);
  }
}

void CommandTrace::run_started(const PhysicalPlan& plan, const Execution& execution) {
  const std::lock_guard lock(mutex_);
  facts_.plan = &plan;
  facts_.execution = &execution;
}

std::uint64_t CommandTrace::run_ended(bool complete) {
  const std::lock_guard lock(mutex_);
  const Execution* execution = std::exchange(facts_.execution, nullptr);
  const PhysicalPlan* plan = std::exchange(facts_.plan, nullptr);
  if (execution == nullptr || Clock::now() - facts_.started < kWorthReview) return 0;
  facts_.review = std::make_shared<PlanReview>(review_plan(*plan, execution->profile(), complete));
  return facts_.review->spilled_bytes;
}

void CommandTrace::read(const std::function<void(const CommandFacts&)>& reader) const {
  const std::lock_guard lock(mutex_);
  reader(facts_);
}

std::shared_ptr<CommandTrace> CommandHistory::start(Start command) {
  auto trace = std::make_shared<CommandTrace>(CommandFacts{
      command.id, command.session, std::string(command.user), std::string(command.application), clipped(command.band),
      clipped(command.sql), std::move(command.fingerprint), current_timestamp(), Clock::now()});
  const std::lock_guard lock(mutex_);
  trace->place_ = running_.insert(running_.end(), trace);
  return trace;
}

void CommandHistory::source_ended(CommandTrace& trace, const SourceCommand& command) {
  trace.source_ended(command);
  const std::lock_guard lock(mutex_);
  CommandTotals::Source& totals = totals_.sources[command.source->name];
  ++totals.queries;
  totals.failures += command.error != nullptr ? 1 : 0;
  totals.rows += command.rows;
  totals.bytes += command.bytes;
  totals.elapsed += command.elapsed;
}

void CommandHistory::end(const std::shared_ptr<CommandTrace>& trace, const CommandFigures& figures,
                         const SqlError* error) {
  const Clock::duration elapsed = Clock::now() - trace->facts_.started;
  {
    const std::lock_guard lock(trace->mutex_);
    trace->facts_.elapsed = elapsed;
    trace->facts_.figures = figures;
    trace->facts_.failure = failure_of(error);
  }
  std::shared_ptr<CommandTrace> forgotten;  // freed after the lock is
  const std::lock_guard lock(mutex_);
  running_.erase(trace->place_);
  count(totals_, elapsed, figures, error);
  auto& kept = error != nullptr || elapsed >= kSlow ? notable_ : ordinary_;
  kept.push_back(trace);
  if (kept.size() <= kKeptCommands) return;
  forgotten = std::move(kept.front());
  kept.pop_front();
}

std::vector<std::shared_ptr<const CommandTrace>> CommandHistory::running() const {
  const std::lock_guard lock(mutex_);
  return {running_.begin(), running_.end()};
}

std::vector<std::shared_ptr<const CommandTrace>> CommandHistory::all() const {
  std::unique_lock lock(mutex_);
  std::vector<std::shared_ptr<const CommandTrace>> traces(running_.begin(), running_.end());
  traces.insert(traces.end(), ordinary_.begin(), ordinary_.end());
  traces.insert(traces.end(), notable_.begin(), notable_.end());
  lock.unlock();
  std::sort(traces.begin(), traces.end(),
            [](const auto& one, const auto& other) { return one->facts_.id < other->facts_.id; });
  return traces;
}

CommandTotals CommandHistory::totals() const {
  const std::lock_guard lock(mutex_);
  return totals_;
}

}  // namespace sluice
