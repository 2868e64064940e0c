#include "gateway/query/query_run.h"

#include <utility>

#include "algebra/traversal.h"
#include "gateway/cache/cache_hint.h"
#include "gateway/cache/result_cache.h"
#include "gateway/query/plan_report.h"
#include "gateway/query/source_access.h"
#include "gateway/query/source_failures.h"
#include "gateway/session/session.h"
#include "gateway/wire/client_values.h"

namespace sluice {
namespace {

constexpr int kMaxStalePlans = 4;

// Each is the answer to a value that the one before could not send to its source.
enum class Planning : std::uint8_t { Shared, SingleUse, WithoutPushdown };

// Shows in sys.requests while it lives.
class Waiting {
 public:
  Waiting(CommandRecord& record, const char* what) : trace_(record.live()), timer_(record.figures().queued) {
    change_to(what);
  }
  ~Waiting() { change_to(nullptr); }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;

  void change_to(const char* what) {
    if (trace_ != nullptr) trace_->wait_for(what);
  }

 private:
  CommandTrace* trace_;
  ScopedTimer timer_;
};

// A session that holds connections must not wait for others, who may be waiting for those.
bool may_wait(const Request& request) {
  return !request.reads_own_transaction() && !request.session().portals().any_live();
}

void report_unused_hints(const PhysicalPlan& plan, Request& request) {
  for (const auto hints : {request.refused_hints().take_unreported(), std::span<const HintOutcome>(plan.hints)}) {
    for (const HintOutcome& hint : hints) {
      if (hint.problem.empty()) continue;
      request.session().notify(Severity::Notice,
                               {SqlState::Success, "hint {} was not used: {}", hint.text, hint.problem});
    }
  }
}

}  // namespace

// What the attempts to reach the first rows have learnt.
struct QueryRun::Attempts {
  Planning planning = Planning::Shared;
  int stale_plans = 0;
  bool hints_reported = false;
  bool lost_a_source = false;
  std::vector<RowsSeen> rows_seen;
  std::vector<std::string> absent_sources;
  std::vector<SqlError> warnings;
  std::unique_ptr<ResultCache::Claim> claim;
  Clock::duration lifetime{0};  // of the claimed result
};

// Rows that come before any that the execution still has: those of the cache first.
struct QueryRun::ReadAhead {
  explicit ReadAhead(std::shared_ptr<const CachedResult> result) : held(std::move(result)) {}

  std::shared_ptr<const CachedResult> held;
  std::optional<BatchStore> spooled;
  std::size_t spooled_batches = 0;
  std::size_t given = 0;

  std::optional<Batch> next() {
    const std::size_t index = given++;
    if (index < held->batches.size()) return held->batches[index];
    if (index < held->batches.size() + spooled_batches) return spooled->at(index - held->batches.size());
    return std::nullopt;
  }
};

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
  for (Attempts attempts;;) {
    try {
      attempt(bind, attempts);
      for (const SqlError& warning : attempts.warnings) request_->session().notify(Severity::Warning, warning);
      request_->send_notices();
      return;
    } catch (const SqlError& error) {
      stop();
      if (may_try_again(error, attempts)) continue;
      if (attempts.claim && !request_->cancellation().cancelled()) attempts.claim->refuse();
      fail(error);
    } catch (...) {
      stop();
      throw;
    }
  }
}

QueryRun::~QueryRun() { stop(); }

void QueryRun::attempt(const Binder& bind, Attempts& attempts) {
  Clock::duration& planning = request_->record().figures().planning;
  std::optional<ScopedTimer> timer(planning);
  plan_.reset();
  ahead_.reset();
  bound_ = bind();
  request_->record().keep_secret(secrecy());
  begin_report();
  bool is_cached = false;
  if (!bound_.query->bound().hints.empty()) {
    request_->refused_hints().name_as_written(bound_.query->bound().hints);
    timer.reset();
    is_cached = consult_cache(attempts);
    timer.emplace(planning);
  }
  if (!is_cached) make_plan(attempts);
  timer.reset();
  if (report_) report_->planned(plan_, request_->refused_hints().all());
  if (!std::exchange(attempts.hints_reported, true)) report_unused_hints(*plan_, *request_);
  if (options_.plan_only || is_cached) return;
  start();
  if (attempts.claim || (options_.for_client && request_->digest().allows_partial)) {
    read_ahead(attempts);
  } else {
    first_ = execute();
  }
}

bool QueryRun::may_try_again(const SqlError& error, Attempts& attempts) {
  if (const auto* stale = dynamic_cast<const StalePlan*>(&error)) return may_plan_again(*stale, attempts);
  if (const auto* misestimate = dynamic_cast<const Misestimate*>(&error)) {
    attempts.rows_seen.push_back(misestimate->seen());
    request_->record().figures().replanned = true;
    return true;
  }
  const std::optional<std::string> source = plan_ ? failed_source(error, *plan_) : std::nullopt;
  if (!source || request_->cancellation().cancelled() || request_->reads_own_transaction()) return false;
  const bool is_lost = error.state() == SqlState::ConnectionFailure || error.state() == SqlState::AdminShutdown;
  if (is_lost && !is_volatile(bound_.query->bound().plan) && !std::exchange(attempts.lost_a_source, true)) {
    request_->record().note_retry(error);
    return true;
  }
  if (!options_.for_client || !request_->digest().allows_partial || !request_->user().allows_partial_results)
    return false;
  attempts.absent_sources.push_back(*source);
  attempts.warnings.push_back(partial_result_warning(*source, error, secrecy()));
  if (attempts.claim) std::exchange(attempts.claim, nullptr)->refuse();
  return true;
}

bool QueryRun::may_plan_again(const StalePlan& stale, Attempts& attempts) {
  if (attempts.stale_plans++ == kMaxStalePlans) return false;
  if (stale.cause() == StalePlan::Cause::SourceChanged) {
    request_->look_at_catalog();
    attempts.claim.reset();  // its key has the catalog's version
    return true;
  }
  if (attempts.planning == Planning::WithoutPushdown) return false;
  attempts.planning = attempts.planning == Planning::Shared ? Planning::SingleUse : Planning::WithoutPushdown;
  return true;
}

// Says whether the result is there. If not, `attempts` may get the duty to put it there.
bool QueryRun::consult_cache(Attempts& attempts) {
  if (attempts.claim || !attempts.absent_sources.empty()) return false;
  Request& request = *request_;
  const auto use = cache_use_of(bound_.query->bound(), bound_.parameters, options_.as_text, request);
  if (!use) return false;
  if (!use->obstacle.empty() || !options_.for_client) {
    request.refused_hints().add(
        {use->hint.text, use->obstacle.empty() ? "the rows do not go to the client" : use->obstacle});
    return false;
  }
  if (options_.plan_only || options_.timed) return false;

  const Waiting waiting(request.record(), "same query");
  ResultCache::Lookup found =
      request.gateway().result_cache().find(request.user().name, use->key, may_wait(request), request.cancellation());
  attempts.claim = std::move(found.claim);
  attempts.lifetime = use->lifetime;
  // Only a run enforces the limit, with its error.
  const auto most_rows = static_cast<std::uint64_t>(request.digest().settings.integer("query_max_rows"));
  if (!found.result || (most_rows != 0 && found.result->rows > most_rows)) return false;
  plan_ = found.result->plan;
  ahead_ = std::make_unique<ReadAhead>(std::move(found.result));
  request.record().figures().cached_result = true;
  if (report_) report_->from_result_cache = true;
  return true;
}

void QueryRun::begin_report() {
  const SettingsDigest& digest = request_->digest();
  options_.plan_only = options_.plan_only || (digest.plans_only && options_.for_client && !options_.timed);
  if (!report_ && (digest.keeps_plan || digest.traces)) {
    report_ = std::make_shared<PlanReport>();
    if (digest.keeps_plan) request_->session().keep_plan_report(report_);
  }
  if (!report_) return;
  report_->parameters = bound_.parameters;
  report_->secrecy = secrecy();
}

void QueryRun::make_plan(const Attempts& attempts) {
  Request& request = *request_;
  const SettingsDigest& digest = request.digest();
  const bool debugs = report_ && (digest.debugs_planner || digest.traces);
  const Settings settings =
      attempts.planning == Planning::WithoutPushdown ? digest.settings.with("pushdown", "off") : digest.settings;
  const bool may_delegate = !request.reads_own_transaction() && !digest.allows_partial;
  const PlanRequest wanted = {.settings = settings,
                              .session = request.evaluation(),
                              .parameters = bound_.parameters,
                              .single_use = attempts.planning != Planning::Shared,
                              .debug_log = debugs ? &report_->debug_log : nullptr,
                              .catalog = may_delegate ? &request.whole_catalog() : nullptr,
                              .rows_seen = attempts.rows_seen,
                              .absent_sources = attempts.absent_sources};
  bool& reused = request.record().figures().cached_plan;
  if (!wanted.single_use && !debugs && wanted.rows_seen.empty() && wanted.absent_sources.empty()) {
    plan_ = bound_.query->plan(wanted, reused);
    return;
  }
  reused = false;
  const std::size_t traced = debugs ? report_->debug_log.size() : 0;
  const auto trace_steps = [&] {
    if (!digest.traces) return;
    for (const std::string& step : std::span(report_->debug_log).subspan(traced)) {
      request.record().trace("planning", step);
    }
  };
  try {
    plan_ = plan_query(bound_.query->bound(), wanted);
  } catch (const SqlError&) {
    trace_steps();
    throw;
  }
  trace_steps();
}

void QueryRun::start() {
  Request& request = *request_;
  Session& session = request.session();
  const SettingsDigest& digest = request.digest();
  session.portals().free_connections_for(*plan_);
  {
    Waiting waiting(request.record(), "memory");
    memory_.emplace(session.gateway().admission(),
                    GrantRequest{*plan_, digest.settings, request.connection().backend_pid, request.record().id(),
                                 request.connection().session_user, may_wait(request)},
                    request.cancellation());
    waiting.change_to("connection");
    access_ = session.gateway().federation().access(plan_->sources, request.cancellation(), access_options(request));
  }
  const ScopedTimer timer(request.record().figures().executing);
  request.set_running_plan(plan_.get());

  const bool as_text = options_.as_text && prints_by_default(bound_.query->bound().result, request.evaluation());
  execution_.emplace(ExecutionRequest{plan_, bound_.parameters, request.evaluation(), digest.settings, *access_,
                                      request, request.cancellation(), *memory_, options_.timed || report_ != nullptr,
                                      as_text});
  if (CommandTrace* trace = request.record().live()) trace->run_started(*plan_, *execution_);
}

// A result that others wait for is read at the sources' pace, not the client's. One that may be partial is read whole,
// since a source that fails late must still give no rows.
void QueryRun::read_ahead(Attempts& attempts) {
  Gateway& gateway = request_->gateway();
  const auto result = std::make_shared<CachedResult>(CachedResult{plan_, {}});
  ahead_ = std::make_unique<ReadAhead>(result);
  const std::size_t most_bytes = attempts.claim ? gateway.result_cache().largest_result() : 0;
  while (attempts.claim) {
    const std::optional<Batch> batch = execute();
    if (!batch) return std::exchange(attempts.claim, nullptr)->keep(result, attempts.lifetime);
    const MemoryScope outliving_the_statement(nullptr);
    result->batches.push_back(concatenate({&*batch}));
    result->rows += batch->rows;
    result->bytes += sizeof(Batch) + result->batches.back().footprint();
    if (result->bytes <= most_bytes) continue;
    std::exchange(attempts.claim, nullptr)->refuse();
    request_->notice(
        {SqlState::Success, "the result was not cached: it needs more than a quarter of result_cache_size"});
  }
  if (!request_->digest().allows_partial) return;
  ahead_->spooled.emplace(gateway.memory(), request_->digest().max_disk);
  for (; const std::optional<Batch> batch = execute(); ++ahead_->spooled_batches) ahead_->spooled->append(*batch);
}

std::optional<Batch> QueryRun::next() {
  if (first_) return std::exchange(first_, std::nullopt);
  if (ahead_) {
    if (std::optional<Batch> batch = ahead_->next()) return batch;
    ahead_.reset();
  }
  try {
    std::optional<Batch> batch = execute();
    request_->send_notices();
    return batch;
  } catch (const SqlError& error) {
    fail(error);
  }
}

Secrecy QueryRun::secrecy() const { return bound_.query ? bound_.query->bound().secrecy : Secrecy::None; }

// Called while `error` is being handled. The log gets it as it is.
void QueryRun::fail(const SqlError& error) {
  if (!plan_ || !gives_away(error, *plan_, secrecy())) throw;
  request_->record().end(&error);
  throw SqlError(error.state(), "the query failed at a source").with_hint("The command log has the source's message.");
}

std::optional<Batch> QueryRun::execute() {
  if (!execution_) return std::nullopt;
  const ScopedTimer timer(request_->record().figures().executing);
  std::optional<Batch> batch = execution_->next();
  while (batch && options_.for_client && request_->digest().drops_rows) batch = execution_->next();
  if (!batch) stop(/*complete=*/true);
  return batch;
}

void QueryRun::stop(bool complete) {
  CommandRecord& record = request_->record();
  const bool ran = execution_.has_value();
  if (CommandTrace* trace = record.live(); trace != nullptr && ran) {
    record.figures().spilled_bytes += trace->run_ended(complete);
  }
  const bool may_be_logged = (ran || memory_) && (!complete || record.is_slow());
  if (ran && (options_.timed || report_ || may_be_logged)) profile_ = execution_->profile();
  execution_.reset();
  access_.reset();
  request_->set_running_plan(nullptr);
  if (memory_) record.figures().peak_memory = memory_->account()->peak();
  memory_.reset();
  if (may_be_logged) offer_plan_to_log();
  if (!ran || !report_) return;
  report_->profile = profile_;
  if (request_->digest().traces) record.trace("run", report_->describe(ExplainFormat::Text, request_->evaluation()));
}

void QueryRun::offer_plan_to_log() {
  PlanReport report = {plan_, bound_.parameters, profile_};
  report.timed = options_.timed || report_;
  request_->record().offer_plan([report = std::move(report), &request = *request_] {
    return report.describe(ExplainFormat::Text, request.evaluation());
  });
}

}  // namespace sluice
