#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "functions/numbers/random_generator.h"
#include "gateway/gateway.h"
#include "gateway/session/named_objects.h"
#include "gateway/session/portal.h"
#include "gateway/session/transaction.h"
#include "gateway/wire/client.h"

namespace sluice {

class ViewVersions;
struct PlanReport;

// All that one logged-in client has in the gateway.
class Session {
 public:
  Session(Gateway& gateway, Client& client, std::shared_ptr<Activity> activity, const Settings& settings,
          std::shared_ptr<const SettingsPolicy> policy);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  Gateway& gateway() const { return gateway_; }
  Client& client() const { return client_; }
  Activity& activity() const { return *activity_; }
  SessionSettings& settings() { return settings_; }
  Transaction& transaction() { return transaction_; }
  RandomGenerator& random_generator() { return random_generator_; }
  NamedObjects<PreparedStatement>& statements() { return statements_; }
  NamedObjects<Portal>& portals() { return portals_; }

  const TemporaryTables& temporary_tables() const { return temporary_tables_; }
  void set_temporary_tables(TemporaryTables tables) { temporary_tables_ = std::move(tables); }

  // For a session of the gateway's own: it has this role's rights, though that may not be one who can log in.
  void act_as(std::shared_ptr<const User> role) { acting_role_ = std::move(role); }

  // The same object for as long as nothing in it changes.
  std::shared_ptr<const BindingScope> binding_scope(std::shared_ptr<const Catalog> catalog,
                                                    const std::shared_ptr<const SettingsDigest>& digest);
  const BindingScope* last_binding_scope() const { return scope_.get(); }

  void change_setting(std::string_view name, std::optional<std::string_view> value, bool local);  // thread-safe
  void check_right_to_change(const Settings& before, const Settings& after) const;                // throws 42501
  void notify(Severity severity, const SqlError& notice);

  // The hints that the configuration attaches to this statement's fingerprint.
  std::string attached_hints(std::string_view sql);

  const std::shared_ptr<const PlanReport>& plan_report() const { return plan_report_; }
  void keep_plan_report(std::shared_ptr<const PlanReport> report) { plan_report_ = std::move(report); }

  // The versions of materialised views that a REPEATABLE READ transaction has read. Null until it has a statement.
  std::shared_ptr<ViewVersions>& view_versions() { return view_versions_; }

  // These throw PostgreSQL's errors for a name that is taken or unknown. The empty name is always free.
  void add_statement(std::string name, std::shared_ptr<PreparedStatement> statement);
  std::shared_ptr<PreparedStatement> statement_named(std::string_view name) const;
  void add_portal(std::string name, std::shared_ptr<Portal> portal);
  std::shared_ptr<Portal> portal_named(std::string_view name, std::string_view kind) const;
  std::uint64_t last_portal() const { return last_portal_; }

  void hold_cursors();  // lets those WITH HOLD outlive the transaction
  // Spools paused portals where the plan might otherwise wait for connections that they hold.
  void free_connections_for(const PhysicalPlan& plan);
  bool has_live_portal() const;
  // Spools all paused portals, unless the client speaks up.
  void spool_portals();

 private:
  Gateway& gateway_;
  Client& client_;
  std::shared_ptr<Activity> activity_;
  SessionSettings settings_;
  RandomGenerator random_generator_;
  TemporaryTables temporary_tables_;
  Transaction transaction_{*this};

  std::shared_ptr<const User> acting_role_;
  std::shared_ptr<const BindingScope> scope_;
  std::shared_ptr<const SettingsDigest> scope_settings_;
  std::uint64_t scope_generation_ = 0;
  std::uint64_t scope_tables_version_ = 0;

  std::shared_ptr<const Config> hints_config_;
  std::uint64_t hints_generation_ = 0;
  std::shared_ptr<const PlanReport> plan_report_;
  std::shared_ptr<ViewVersions> view_versions_;

  NamedObjects<PreparedStatement> statements_;
  NamedObjects<Portal> portals_;
  std::uint64_t last_portal_ = 0;
};

}  // namespace sluice
