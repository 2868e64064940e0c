#include "gateway/log/command_record.h"

#include <atomic>

#include "sql/fingerprint.h"

namespace sluice {
namespace {

// Counting on from the clock keeps ids unique across restarts, and below 2^53 for readers of JSON.
std::uint64_t next_request_id() {
  using std::chrono::microseconds;
  static std::atomic<std::uint64_t> next = static_cast<std::uint64_t>(
      std::chrono::duration_cast<microseconds>(std::chrono::system_clock::now().time_since_epoch()).count());
  return next.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace

LogEvent CommandRecord::event(std::string_view name) const {
  return LogEvent(log_, name).number("session", static_cast<std::uint64_t>(session_)).number("request", id_);
}

void CommandRecord::start(std::string_view user, std::string_view application, std::string_view band,
                          std::string_view sql) {
  id_ = next_request_id();
  started_ = Clock::now();
  earlier_client_waits_ = client_waits_;
  live_ = history_.start(id_, session_, user, application, band, sql);
  if (!log_.enabled()) return;
  const std::string fingerprint = fingerprint_of(sql);
  LogEvent line = event("command_start");
  line.text("user", user).text("application", application);
  if (!band.empty()) line.text("band", band);
  line.text("fingerprint", fingerprint).sql(sql).write();
}

void CommandRecord::trace(std::string_view step, std::string_view text) {
  if (log_.enabled() && log_.shows_literals()) event("trace").text("step", step).text("text", text).write();
}

void CommandRecord::resume() {
  if (suspended_) figures_.client += Clock::now() - *suspended_;
  suspended_.reset();
}

void CommandRecord::end(const SqlError* error) {
  if (!running()) return;
  ended_ = true;
  resume();
  figures_.client += client_waits_ - earlier_client_waits_;
  history_.end(live_, figures_, error);
  if (!log_.enabled()) return;
  LogEvent line = event("command_end");
  line.number("rows", figures_.rows)
      .duration("total_us", Clock::now() - started_)
      .duration("plan_us", figures_.planning)
      .duration("queue_us", figures_.queued)
      .duration("run_us", figures_.executing)
      .duration("client_us", figures_.client)
      .number("memory", figures_.peak_memory)
      .flag("cached_plan", figures_.cached_plan);
  if (error != nullptr) line.error(*error);
  line.write();
}

void CommandRecord::source_started(const SourceCommand& command) {
  if (live_) live_->source_started(command);
  if (!log_.enabled()) return;
  event("source_start")
      .number("query", command.id)
      .text("source", command.source->name)
      .number("backend", static_cast<std::uint64_t>(command.backend))
      .sql(command.query->sql)
      .write();
}

void CommandRecord::source_ended(const SourceCommand& command) {
  if (live_) live_->source_ended(command);
  if (!log_.enabled()) return;
  LogEvent line = event("source_end");
  line.number("query", command.id)
      .number("rows", command.rows)
      .number("bytes", command.bytes)
      .duration("total_us", command.elapsed)
      .flag("complete", command.complete);
  if (command.error != nullptr) line.error(*command.error);
  line.write();
}

}  // namespace sluice
