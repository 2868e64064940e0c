#include "gateway/session/request.h"

#include "core/settings_table.h"
#include "core/time/calendar.h"
#include "gateway/diagnostics/diagnosis.h"
#include "gateway/session/session.h"
#include "planner/physical_plan.h"

namespace sluice {

namespace {

void check_applies_to_one_query(std::string_view name) {
  const SettingInfo* setting = find_setting(name);
  if (setting == nullptr) return;
  if (setting->has(kNotReset) || setting->name == "client_encoding" ||
      setting->name.starts_with("default_transaction")) {
    throw SqlError(SqlState::CannotChangeSetting, "parameter {} cannot be set for one query", quoted(setting->name));
  }
}

}  // namespace

Request::Request(Session& session, SharedText text, std::string_view sql)
    : session_(session),
      text_(std::move(text)),
      sql_(sql),
      digest_(session.settings().current()),
      evaluation_(digest_->formats),
      record_(session.gateway().log(), session.gateway().history(), connection().backend_pid,
              session.client().waits()) {
  evaluation_.statement_start = current_timestamp();
  evaluation_.transaction_start = session.transaction().start_if_idle(evaluation_.statement_start);
  evaluation_.cancellation = &cancellation_;
  evaluation_.session = this;
  steer(sql, {});
}

void Request::steer(std::string_view sql, const KeptSettings& kept) {
  attached_hints_ = session_.attached_hints(sql);
  const auto hinted = hinted_settings(sql, attached_hints_);
  if (hinted.empty() && kept.empty()) return;
  const SettingsPolicy& policy = session_.settings().policy();
  Settings settings = digest_->settings;
  for (const auto& [name, origin] : kept) settings = policy.settle(settings, settings.with_value_of(name, origin));
  refused_settings_.clear();
  for (const auto& [name, value] : hinted) {
    try {
      check_applies_to_one_query(name);
      settings = policy.changed(settings, name, value);
    } catch (const SqlError& error) {
      refused_settings_.push_back({fmt::format("SET({})", name), error.what()});
    }
  }
  use_settings(settings);
}

void Request::use_settings(const Settings& settings) {
  replaced_digests_.push_back(std::exchange(digest_, std::make_shared<const SettingsDigest>(settings)));
  EvalContext evaluation = digest_->formats;
  evaluation.statement_start = evaluation_.statement_start;
  evaluation.transaction_start = evaluation_.transaction_start;
  evaluation.cancellation = &cancellation_;
  evaluation.session = this;
  evaluation_ = evaluation;
  if (scope_) look_at_catalog();
}

void Request::steer_as(std::string_view sql, const KeptSettings& kept) {
  // The request may be for that very text already.
  if (!kept.empty() || sql.data() != sql_.data()) steer(sql, kept);
}

void Request::report_unused_hints(const PhysicalPlan& plan) {
  const auto report = [&](const std::vector<HintOutcome>& hints) {
    for (const HintOutcome& hint : hints) {
      if (hint.problem.empty()) continue;
      session_.notify(Severity::Notice, {SqlState::Success, "hint {} was not used: {}", hint.text, hint.problem});
    }
  };
  report(refused_settings_);
  report(plan.hints);
  refused_settings_.clear();
}

Request::~Request() { record_.end(); }

void Request::start() {
  if (record_.id() != 0) return;
  record_.start(connection().session_user, digest_->application, digest_->band, sql_);
  session_.activity().note_query(text_, evaluation_.statement_start);
}

Activity::Running Request::run() { return {session_.activity(), cancellation_, digest_->statement_timeout}; }

void Request::look_at_catalog(bool reread) {
  constexpr std::chrono::seconds kFreshEnough{1};
  Federation& federation = session_.gateway().federation();
  scope_ = session_.binding_scope(
      reread ? federation.refreshed_catalog(kFreshEnough, cancellation_) : federation.catalog(cancellation_), digest_);
  temporary_tables_ = session_.temporary_tables();
  evaluation_.object_names = scope_->catalog.get();
}

void Request::forget_catalog() {
  scope_.reset();
  evaluation_.object_names = nullptr;
}

const BindingScope& Request::scope() {
  if (!scope_) look_at_catalog();
  return *scope_;
}

const ConnectionFacts& Request::connection() const { return session_.activity().identity().connection; }

std::int64_t Request::transaction_id() { return session_.transaction().id(); }

RandomGenerator& Request::random_generator() { return session_.random_generator(); }

Settings Request::settings() const {
  return !replaced_digests_.empty() ? digest_->settings : session_.settings().current()->settings;
}

Settings Request::reset_settings() const { return session_.settings().initial(); }

void Request::change_setting(std::string_view name, std::optional<std::string_view> value, bool local) {
  session_.change_setting(name, value, local);
}

bool Request::stop_backend(std::int32_t pid, bool terminate) {
  const std::shared_ptr<Activity> target = session_.gateway().activities().find(pid);
  if (!target) return false;
  if (!user().admin && target->identity().connection.session_user != user().name) {
    throw SqlError(SqlState::InsufficientPrivilege, "only an admin may stop the session of another user");
  }
  terminate ? target->terminate(terminated_by_administrator()) : target->cancel(cancelled_by_user());
  return true;
}

std::vector<Finding> Request::diagnose(std::optional<std::int64_t> request) const {
  return diagnose_request(session_.gateway().history(), user(), connection().backend_pid, request);
}

std::unique_ptr<RowStream> Request::scan(const Table& table, std::span<const int> columns) {
  if (table.kind == TableKind::System) return scope_->catalog->scan(table, columns, *this);
  const TemporaryTable* temporary = temporary_tables_.find(table.oid);
  if (temporary == nullptr) throw SqlError(SqlState::UndefinedTable, "relation {} does not exist", quoted(table.name));
  return temporary->scan(columns);
}

}  // namespace sluice
