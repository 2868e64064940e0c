#include "gateway/session/query_run.h"

#include "gateway/session/plan_report.h"
#include "gateway/session/session.h"
#include "gateway/wire/row_writer.h"

namespace sluice {
namespace {

constexpr int kMaxRetries = 4;

}  // namespace

QueryRun::Binder binder_of(PreparedStatement& statement, std::span<const Value> parameters, Request& request) {
  return [&statement, parameters, &request] {
    statement.bind(request);
    QueryRun::Bound bound = {statement.query(), {}};
    bound.parameters.reserve(parameters.size() + statement.lifted().size());
    bound.parameters.assign(parameters.begin(), parameters.end());
    bound.parameters.insert(bound.parameters.end(), statement.lifted().begin(), statement.lifted().end());
    return bound;
  };
}

QueryRun::QueryRun(std::shared_ptr<Request> request, const Binder& bind, Options options)
    : request_(std::move(request)), options_(options) {
  request_->session().transaction().note_query();
  Planning planning = Planning::Shared;
  for (int retries = 0;; ++retries) {
    try {
      const Instant began = Clock::now();
      bound_ = bind();
      begin_report();
      make_plan(planning);
      request_->record().figures().planning += Clock::now() - began;
      if (report_) report_->plan = plan_;
      if (retries == 0) request_->report_unused_hints(*plan_);
      if (!options_.plan_only) start();
      return;
    } catch (const StalePlan& stale) {
      stop();
      const bool changed = stale.cause() == StalePlan::Cause::SourceChanged;
      if (retries == kMaxRetries || (!changed && planning == Planning::WithoutPushdown)) throw;
      if (changed) {
        request_->look_at_catalog();
      } else {
        planning = planning == Planning::Shared ? Planning::SingleUse : Planning::WithoutPushdown;
      }
    } catch (...) {
      stop();
      throw;
    }
  }
}

QueryRun::~QueryRun() { stop(); }

void QueryRun::begin_report() {
  const SettingsDigest& digest = request_->digest();
  options_.plan_only = options_.plan_only || (digest.plans_only && options_.for_client && !options_.timed);
  if (report_ || (!digest.keeps_plan && !digest.traces)) return;
  options_.timed = true;
  report_ = std::make_shared<PlanReport>();
  if (digest.keeps_plan) request_->session().keep_plan_report(report_);
}

void QueryRun::make_plan(Planning planning) {
  const bool debugs = report_ && (request_->digest().debugs_planner || request_->digest().traces);
  if (report_) report_->parameters = bound_.parameters;
  const Settings& settings = request_->digest().settings;
  bool& reused = request_->record().figures().cached_plan;
  if (planning == Planning::Shared && !debugs) {
    plan_ = bound_.query->plan({settings, request_->evaluation(), bound_.parameters}, reused);
    return;
  }
  reused = false;
  const Settings adjusted = planning == Planning::WithoutPushdown ? settings.with("pushdown", "off") : settings;
  plan_ = plan_query(bound_.query->bound(), {adjusted, request_->evaluation(), bound_.parameters,
                                             planning != Planning::Shared, debugs ? &report_->debug_log : nullptr});
  if (!debugs || !request_->digest().traces) return;
  for (const std::string& step : report_->debug_log) request_->record().trace("planning", step);
}

void QueryRun::start() {
  Request& request = *request_;
  Session& session = request.session();
  const SettingsDigest& digest = request.digest();
  session.free_connections_for(*plan_);
  std::optional<ScopedTimer> timer(request.record().figures().queued);
  const bool may_wait = !digest.holds_snapshots && !session.has_live_portal();
  memory_.emplace(session.gateway().admission(),
                  GrantRequest{*plan_, digest.settings, request.connection().backend_pid, request.record().id(),
                               request.connection().session_user, may_wait},
                  request.cancellation());
  access_ =
      session.gateway().federation().access(plan_->sources, request.cancellation(), &request.record(),
                                            digest.holds_snapshots ? &session.transaction().snapshots() : nullptr);
  timer.emplace(request.record().figures().executing);
  request.set_running_plan(plan_.get());

  const bool as_text = options_.as_text && prints_by_default(bound_.query->bound().result, request.evaluation());
  execution_.emplace(ExecutionRequest{plan_, bound_.parameters, request.evaluation(), digest.settings, *access_,
                                      request, request.cancellation(), *memory_, options_.timed, as_text});
  if (CommandTrace* trace = request.record().live()) trace->run_started(*plan_, *execution_);
  timer.reset();
  first_ = next();
}

std::optional<Batch> QueryRun::next() {
  if (first_) return std::exchange(first_, std::nullopt);
  if (!execution_) return std::nullopt;
  const ScopedTimer timer(request_->record().figures().executing);
  std::optional<Batch> batch = execution_->next();
  while (batch && options_.for_client && request_->digest().drops_rows) batch = execution_->next();
  if (batch) return batch;
  stop(true);
  if (report_ && request_->digest().traces)
    request_->record().trace("run", report_->describe(ExplainFormat::Text, request_->evaluation()));
  return std::nullopt;
}

void QueryRun::stop(bool complete) {
  if (CommandTrace* trace = request_->record().live(); trace != nullptr && execution_) trace->run_ended(complete);
  if (execution_ && options_.timed) profile_ = execution_->profile();
  if (execution_ && report_) report_->profile = profile_;
  execution_.reset();
  access_.reset();
  request_->set_running_plan(nullptr);
  if (memory_) request_->record().figures().peak_memory = memory_->account()->peak();
  memory_.reset();
}

}  // namespace sluice
