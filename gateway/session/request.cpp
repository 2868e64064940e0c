#include "gateway/session/request.h"

#include "core/time/calendar.h"
#include "gateway/session/session.h"

namespace sluice {

Request::Request(Session& session, SharedText text, std::string_view sql)
    : session_(session),
      text_(std::move(text)),
      sql_(sql),
      digest_(session.settings().current()),
      evaluation_(digest_->formats),
      record_(session.gateway().log(), connection().backend_pid) {
  evaluation_.statement_start = current_timestamp();
  evaluation_.transaction_start = session.transaction().start_if_idle(evaluation_.statement_start);
  evaluation_.cancellation = &cancellation_;
  evaluation_.session = this;
}

Request::~Request() { record_.end(); }

void Request::start() {
  if (record_.id() != 0) return;
  record_.start(connection().session_user, digest_->application, sql_);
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

const BindingScope& Request::scope() {
  if (!scope_) look_at_catalog();
  return *scope_;
}

const ConnectionFacts& Request::connection() const { return session_.activity().identity().connection; }

std::int64_t Request::transaction_id() { return session_.transaction().id(); }

RandomGenerator& Request::random_generator() { return session_.random_generator(); }

Settings Request::settings() const { return session_.settings().current()->settings; }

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

std::unique_ptr<RowStream> Request::scan(const Table& table, std::span<const int> columns) {
  if (table.kind == TableKind::System) return scope_->catalog->scan(table, columns, *this);
  const TemporaryTable* temporary = temporary_tables_.find(table.oid);
  if (temporary == nullptr) throw SqlError(SqlState::UndefinedTable, "relation {} does not exist", quoted(table.name));
  return temporary->scan(columns);
}

}  // namespace sluice
