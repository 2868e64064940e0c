#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "connectors/system/session_catalog.h"
#include "gateway/activity.h"
#include "gateway/log/command_record.h"
#include "gateway/session/session_settings.h"
#include "gateway/session/temporary_table.h"
#include "sql/binder.h"

namespace sluice {

class Session;
struct PhysicalPlan;

// All that binding and planning depend on, besides a statement's text and the types of its parameters.
struct BindingScope {
  std::shared_ptr<const SessionCatalog> catalog;
  std::string key;       // equal for two sessions that may share plans
  std::uint64_t serial;  // within the session
};

// One user command, from its text to its last row: what it sees of the session, and how it is stopped and logged.
class Request final : public SessionInfo, public LocalTables {
 public:
  // `sql` is its part of `text`.
  Request(Session& session, SharedText text, std::string_view sql);
  ~Request() override;
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  Session& session() const { return session_; }
  const SharedText& text() const { return text_; }
  Cancellation& cancellation() { return cancellation_; }
  const SettingsDigest& digest() const { return *digest_; }
  const EvalContext& evaluation() const { return evaluation_; }
  CommandRecord& record() { return record_; }
  void start();  // once it is known to run, or to have failed
  // While the result lives, a cancel, a timeout or a lost client stops the request.
  Activity::Running run();

  // Takes the present catalog and temporary tables. With `reread`, definitions are first read from the sources again.
  void look_at_catalog(bool reread = false);
  const BindingScope& scope();
  BindContext bind_context() { return {*scope().catalog, evaluation_}; }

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
  bool stop_backend(std::int32_t pid, bool terminate) override;
  std::unique_ptr<RowStream> scan(const Table& table, std::span<const int> columns) override;

  const User& user() const { return *scope_->catalog->scope().user; }

 private:
  Session& session_;
  SharedText text_;
  std::string_view sql_;
  Cancellation cancellation_;
  std::shared_ptr<const SettingsDigest> digest_;
  EvalContext evaluation_;
  CommandRecord record_;
  std::shared_ptr<const BindingScope> scope_;
  TemporaryTables temporary_tables_;
  const PhysicalPlan* running_plan_ = nullptr;
};

}  // namespace sluice
