#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/activity.h"
#include "gateway/log/command_record.h"
#include "gateway/session/binding_scope.h"
#include "gateway/session/refused_hints.h"
#include "gateway/settings/session_settings.h"
#include "gateway/temporary/temporary_table.h"
#include "sql/binder.h"
#include "sql/native_describer.h"

namespace sluice {

class Gateway;
class Session;
class ViewVersions;
struct PhysicalPlan;

// For each name, the settings that have the value to keep.
using KeptSettings = std::map<std::string, Settings>;

// One user command, from its text to its last row: what it sees of the session, and how it is stopped and logged.
class Request final : public SessionInfo, public LocalTables, public NativeDescriber {
 public:
  // `sql` is its part of `text`.
  Request(Session& session, SharedText text, std::string_view sql);
  ~Request() override;
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  Session& session() const { return session_; }
  Gateway& gateway() const { return gateway_; }
  const SharedText& text() const { return text_; }
  Cancellation& cancellation() { return cancellation_; }
  const SettingsDigest& digest() const { return *digest_; }
  const EvalContext& evaluation() const { return evaluation_; }
  CommandRecord& record() { return record_; }
  // Spares it the lexing of its text, if that is `sql`. See CachedQuery::fingerprint().
  void offer_fingerprint(std::string_view sql, const std::string& fingerprint) {
    if (record_.id() == 0 && sql.data() == sql_.data() && sql.size() == sql_.size()) fingerprint_ = fingerprint;
  }
  void start();  // once it is known to run, or to have failed
  // While the result lives, a cancel, a timeout or a lost client stops the request.
  Activity::Running run();

  // Goes on as a request for this prepared statement: with its hints, and the settings that it has kept.
  void steer_as(std::string_view sql, const KeptSettings& kept);
  std::string_view query_text() const { return query_text_; }  // that it was last steered by
  RefusedHints& refused_hints() { return refused_hints_; }
  void send_notices();  // that notice() has gathered; on the session's thread

  // Whether it reads through connections that the transaction holds, for their snapshot or its writes.
  bool reads_own_transaction() const;
  // The versions of materialised views that it has read, and goes on seeing. Thread-safe.
  ViewVersions& view_versions();

  // Each takes the present catalog and temporary tables.
  void look_at_catalog();         // after any wait for sources that the settings ask for
  void reread_catalog();          // after reading definitions from the sources again
  void look_at_latest_catalog();  // as it is, for a caller that others may be waiting for
  void forget_catalog();
  const BindingScope& scope();                                                  // looks, unless it has
  const Catalog& whole_catalog() { return *scope().catalog->scope().catalog; }  // with what its user may not see
  const User& user() const { return *scope_->catalog->scope().user; }           // once it has looked
  BindContext bind_context() {
    return {.names = *scope().catalog, .evaluation = evaluation_, .attached_hints = attached_hints_};
  }

  // Lets it scan a table that the session lacks.
  void lend_table(TemporaryTable table) { temporary_tables_ = temporary_tables_.with(std::move(table)); }

  // While it holds connections to sources.
  const PhysicalPlan* running_plan() const { return running_plan_; }
  void set_running_plan(const PhysicalPlan* plan) { running_plan_ = plan; }

  const CatalogInfo& catalog() const override { return *scope_->catalog; }
  const ConnectionFacts& connection() const override;
  std::string current_query() const override { return *text_; }
  std::int64_t transaction_id() override;
  RandomGenerator& random_generator() override;
  Settings settings() const override;
  Settings reset_settings() const override;
  void change_setting(std::string_view name, std::optional<std::string_view> value, bool local) override;
  void notice(const SqlError& notice) override { notices_.add({notice, false}); }
  bool stop_backend(std::int32_t pid, bool terminate) override;
  std::vector<Finding> diagnose(std::optional<std::int64_t> request) const override;
  std::unique_ptr<RowStream> scan(const Table& table, std::span<const int> columns) override;
  Table describe_native(std::string_view source, const std::string& sql) override;  // in query/native_query.cpp

 private:
  void steer(std::string_view sql, const KeptSettings& kept);
  void use_settings(const Settings& settings);
  void configure_record();
  void take_catalog(std::shared_ptr<const Catalog> catalog);

  Session& session_;
  Gateway& gateway_;
  SharedText text_;
  std::string_view sql_;
  std::string_view query_text_;
  std::string fingerprint_;
  Cancellation cancellation_;
  std::shared_ptr<const SettingsDigest> digest_;
  std::vector<std::shared_ptr<const SettingsDigest>> replaced_digests_;  // callers may still refer to them
  std::string attached_hints_;
  RefusedHints refused_hints_;
  PendingNotices notices_;
  EvalContext evaluation_;
  CommandRecord record_;
  std::shared_ptr<const BindingScope> scope_;
  TemporaryTables temporary_tables_;
  std::once_flag view_versions_made_;
  std::shared_ptr<ViewVersions> view_versions_;
  const PhysicalPlan* running_plan_ = nullptr;
};

}  // namespace sluice
