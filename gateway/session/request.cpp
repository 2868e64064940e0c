#include "gateway/session/request.h"

#include <utility>

#include "core/settings_table.h"
#include "core/time/calendar.h"
#include "gateway/diagnostics/diagnosis.h"
#include "gateway/diagnostics/views.h"
#include "gateway/diagnostics/visibility.h"
#include "gateway/matviews/view_versions.h"
#include "gateway/session/session.h"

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

// Those of the session's that differ from the gateway's, which are kept in the background.
RefreshIntervals intervals_beyond(const SettingsDigest& digest, const Settings& system) {
  const auto own = [&](std::string_view name) {
    const std::int64_t seconds = digest.settings.integer(name);
    return std::chrono::seconds(seconds == system.integer(name) ? -1 : seconds);
  };
  return {own("metadata_refresh_interval"), own("cache_histograms_refresh_interval")};
}

}  // namespace

Request::Request(Session& session, SharedText text, std::string_view sql)
    : session_(session),
      gateway_(session.gateway()),
      text_(std::move(text)),
      sql_(sql),
      digest_(session.settings().current()),
      evaluation_(digest_->formats),
      record_(gateway_.log(), gateway_.history(), connection().backend_pid, session.client().waits()) {
  evaluation_.statement_start = current_timestamp();
  evaluation_.transaction_start = session.transaction().start_if_idle(evaluation_.statement_start);
  evaluation_.cancellation = &cancellation_;
  evaluation_.session = this;
  steer(sql, {});
}

void Request::steer(std::string_view sql, const KeptSettings& kept) {
  query_text_ = sql;
  attached_hints_ = session_.attached_hints(sql);
  const auto hinted = hinted_settings(sql, attached_hints_);
  if (hinted.empty() && kept.empty()) return;
  const SettingsPolicy& policy = session_.settings().policy();
  Settings settings = digest_->settings;
  for (const auto& [name, origin] : kept) settings = policy.settle(settings, settings.with_value_of(name, origin));
  refused_hints_ = {};
  for (const auto& [name, value] : hinted) {
    try {
      check_applies_to_one_query(name);
      const Settings changed = policy.changed(settings, name, value);
      session_.check_right_to_change(settings, changed);
      const bool is_cut_down = *changed.show(name) != *settings.with(name, value).show(name);
      if (is_cut_down) {
        refused_hints_.add_setting(name, *changed.show(name) + " is the most that the configuration allows");
      }
      settings = changed;
    } catch (const SqlError& error) {
      refused_hints_.add_setting(name, error.what());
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
  configure_record();
  if (scope_) look_at_catalog();
}

void Request::configure_record() {
  CommandRecord::Options options = {.traces = digest_->traces};
  if (digest_->log_plan_from) options.slow_from = *digest_->log_plan_from;
  if (digest_->warns_of_retries) options.retry_warnings = &notices_;
  record_.set_options(options);
}

void Request::steer_as(std::string_view sql, const KeptSettings& kept) {
  // The request may be for that very text already.
  if (!kept.empty() || sql.data() != sql_.data()) steer(sql, kept);
}

void Request::send_notices() {
  for (const PendingNotices::Notice& notice : notices_.take()) {
    session_.notify(notice.warns ? Severity::Warning : Severity::Notice, notice.message);
  }
}

bool Request::reads_own_transaction() const { return digest_->holds_snapshots || session_.transaction().has_written(); }

ViewVersions& Request::view_versions() {
  std::call_once(view_versions_made_, [this] {
    if (!view_versions_) view_versions_ = std::make_shared<ViewVersions>();
  });
  return *view_versions_;
}

Request::~Request() { record_.end(); }

void Request::start() {
  if (record_.id() != 0) return;
  configure_record();
  if (digest_->holds_snapshots) view_versions_ = session_.transaction().view_versions();
  if (session_.activity().identity().monitor) return record_.start_unrecorded();
  record_.start(connection().session_user, digest_->application, digest_->band, sql_, std::move(fingerprint_));
  session_.activity().note_query(text_, evaluation_.statement_start);
}

Activity::Running Request::run() { return {session_.activity(), cancellation_, digest_->statement_timeout}; }

void Request::look_at_catalog() {
  Federation& federation = gateway_.federation();
  if (!digest_->sets_refresh_intervals) return take_catalog(federation.catalog(cancellation_));
  take_catalog(federation.catalog_within(intervals_beyond(*digest_, gateway_.setup()->settings), cancellation_));
}

void Request::reread_catalog() {
  constexpr std::chrono::seconds kFreshEnough{1};
  if (digest_->settings.integer("metadata_refresh_interval") < 0) return look_at_catalog();
  take_catalog(gateway_.federation().refreshed_catalog(kFreshEnough, cancellation_));
}

void Request::look_at_latest_catalog() { take_catalog(gateway_.federation().latest_catalog()); }

void Request::take_catalog(std::shared_ptr<const Catalog> catalog) {
  catalog = session_.transaction().sources().catalog_over(std::move(catalog), cancellation_);
  scope_ = session_.scopes().over(std::move(catalog), digest_);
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
  const std::shared_ptr<Activity> target = gateway_.activities().find(pid);
  if (!target) return false;
  if (!may_see(user(), target->identity().connection.session_user)) {
    throw SqlError(SqlState::InsufficientPrivilege, "only an admin may stop the session of another user");
  }
  terminate ? target->terminate(terminated_by_administrator()) : target->cancel(cancelled_by_user());
  return true;
}

std::vector<Finding> Request::diagnose(std::optional<std::int64_t> request) const {
  return diagnose_request(*this, request);
}

std::unique_ptr<RowStream> Request::scan(const Table& table, std::span<const int> columns) {
  if (table.kind == TableKind::MaterializedView) return view_versions().scan(table, columns, *this);
  if (table.kind == TableKind::System) {
    std::unique_ptr<RowStream> logged = scan_command_log(table, columns, *this);
    return logged ? std::move(logged) : scope_->catalog->scan(table, columns, *this);
  }
  const TemporaryTable* temporary = temporary_tables_.find(table.oid);
  if (temporary == nullptr) throw SqlError(SqlState::UndefinedTable, "relation {} does not exist", quoted(table.name));
  return temporary->scan(columns);
}

}  // namespace sluice
