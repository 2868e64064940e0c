#include "gateway/log/command_record.h"

#include <atomic>
#include <utility>

#include "core/json/json_text.h"
#include "core/text/utf8.h"
#include "gateway/diagnostics/diagnosis.h"
#include "gateway/log/log_event.h"
#include "sql/fingerprint.h"
#include "sql/redaction.h"

namespace sluice {
namespace {

constexpr std::size_t kMaxPlanBytes = std::size_t{256} << 10U;

// Counting on from the clock keeps ids unique across restarts, and below 2^53 for readers of JSON.
std::uint64_t next_request_id() {
  using std::chrono::microseconds;
  static std::atomic<std::uint64_t> next = static_cast<std::uint64_t>(
      std::chrono::duration_cast<microseconds>(std::chrono::system_clock::now().time_since_epoch()).count());
  return next.fetch_add(1, std::memory_order_relaxed);
}

std::string as_json(const std::vector<Finding>& findings) {
  std::string json = "[";
  for (const Finding& finding : findings) {
    append_json_string(finding.topic, json += json.size() == 1 ? R"({"topic":)" : R"(,{"topic":)");
    append_json_string(finding.subject, json += R"(,"subject":)");
    if (finding.milliseconds) json += fmt::format(R"(,"ms":{})", *finding.milliseconds);
    append_json_string(finding.detail, json += R"(,"detail":)");
    json += '}';
  }
  return json + ']';
}

}  // namespace

// An event of a command.
class CommandRecord::Event : public LogEvent {
 public:
  Event(const CommandRecord& record, std::string_view name) : LogEvent(record.log_, name) {
    number("session", static_cast<std::uint64_t>(record.session_)).number("request", record.id_);
    if (record.secrecy_ != Secrecy::None) text("hidden", record.secrecy_ == Secrecy::Rows ? "rows" : "tables");
  }
};

void CommandRecord::keep_secret(Secrecy secrecy) {
  if (secrecy <= secrecy_) return;
  secrecy_ = secrecy;
  if (live_) live_->keep_secret(secrecy);
}

void CommandRecord::start_unrecorded() {
  id_ = next_request_id();
  started_ = Clock::now();
  earlier_client_waits_ = client_waits_;
}

void CommandRecord::start(std::string_view user, std::string_view application, std::string_view band,
                          std::string_view sql, std::string fingerprint) {
  start_unrecorded();
  const std::optional<std::string> cleaned = fingerprint.empty() ? without_secrets(sql) : std::nullopt;
  has_secrets_ = cleaned.has_value();
  if (cleaned) sql = *cleaned;
  if (fingerprint.empty()) fingerprint = fingerprint_of(sql);
  if (log_.enabled()) {
    Event line(*this, "command_start");
    line.text("user", user).text("application", application);
    if (!band.empty()) line.text("band", band);
    line.text("fingerprint", fingerprint).sql(sql).write();
  }
  live_ = history_.start({id_, session_, user, application, band, sql, std::move(fingerprint)});
}

void CommandRecord::trace(std::string_view step, std::string_view text) {
  if (logs() && log_.shows_literals()) Event(*this, "trace").text("step", step).text("text", text).write();
}

void CommandRecord::resume() {
  if (suspended_) figures_.client += Clock::now() - *suspended_;
  suspended_.reset();
}

void CommandRecord::end(const SqlError* error) {
  if (!running()) return;
  ended_ = true;
  if (!live_) return;
  resume();
  figures_.client += client_waits_ - earlier_client_waits_;
  // The message of a syntax error quotes the text at which it is.
  std::optional<SqlError> discreet;
  if (has_secrets_ && error != nullptr && error->offset() >= 0) {
    error = &discreet.emplace(SqlError(error->state(), "the message is left out, since it may quote a secret"));
  }
  history_.end(live_, figures_, error);
  if (!logs()) return;
  log_end(error);
  deserves_plan_ = error != nullptr || is_slow();
  log_plan();
}

void CommandRecord::log_end(const SqlError* error) const {
  Event line(*this, "command_end");
  line.number("rows", figures_.rows);
  live_->read([&](const CommandFacts& command) {
    line.duration("total_us", command.elapsed.value_or(Clock::duration()))
        .number("source_queries", command.source_query_count)
        .number("source_bytes", command.source_bytes);
  });
  line.duration("plan_us", figures_.planning)
      .duration("queue_us", figures_.queued)
      .duration("run_us", figures_.executing)
      .duration("client_us", figures_.client)
      .number("memory", figures_.peak_memory)
      .number("spilled", figures_.spilled_bytes)
      .flag("cached_plan", figures_.cached_plan);
  if (figures_.cached_result) line.flag("cached_result", true);
  if (error != nullptr) line.error(*error);
  line.write();
}

void CommandRecord::offer_plan(std::function<std::string()> describe) {
  describe_plan_ = std::move(describe);
  log_plan();
}

void CommandRecord::log_plan() {
  if (!deserves_plan_ || !describe_plan_ || !log_.shows_literals()) return;
  const std::string plan = std::exchange(describe_plan_, nullptr)();
  std::string findings;
  live_->read([&](const CommandFacts& command) { findings = as_json(diagnose(command)); });
  Event(*this, "plan").text("plan", clip_to_bytes(plan, kMaxPlanBytes)).json("findings", findings).write();
}

void CommandRecord::note_retry(const SqlError& cause) {
  if (logs()) Event(*this, "retry").error(cause).write();
  if (options_.retry_warnings == nullptr) return;
  const char* reason = secrecy_ == Secrecy::Tables ? "it had lost its source" : cause.what();
  options_.retry_warnings->add({{SqlState::Warning, "the read was retried: {}", reason}, true});
}

void CommandRecord::source_started(const SourceCommand& command) {
  if (live_) live_->source_started(command);
  if (!logs()) return;
  Event(*this, "source_start")
      .number("query", command.id)
      .text("source", command.source->name)
      .number("backend", static_cast<std::uint64_t>(command.backend))
      .sql(command.query->sql)
      .write();
}

void CommandRecord::source_fetched(const SourceCommand& command) {
  if (!options_.traces || !logs()) return;
  Event(*this, "trace")
      .text("step", "fetch")
      .number("query", command.id)
      .text("source", command.source->name)
      .number("rows", command.rows)
      .number("bytes", command.bytes)
      .write();
}

void CommandRecord::source_retried(const SourceCommand& /*command*/, const SqlError& cause) { note_retry(cause); }

void CommandRecord::source_ended(const SourceCommand& command) {
  if (live_) history_.source_ended(*live_, command);
  if (!logs()) return;
  Event line(*this, "source_end");
  line.number("query", command.id)
      .number("rows", command.rows)
      .number("bytes", command.bytes)
      .duration("total_us", command.elapsed)
      .flag("complete", command.complete);
  if (command.error != nullptr) line.error(*command.error);
  line.write();
}

}  // namespace sluice
