#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "functions/numbers/random_generator.h"
#include "gateway/gateway.h"
#include "gateway/session/binding_scope.h"
#include "gateway/session/portals.h"
#include "gateway/session/prepared_statements.h"
#include "gateway/session/session_plans.h"
#include "gateway/session/transaction.h"
#include "gateway/wire/client.h"

namespace sluice {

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
  PreparedStatements& statements() { return statements_; }
  Portals& portals() { return portals_; }
  BindingScopes& scopes() { return scopes_; }
  SessionPlans& plans() { return plans_; }

  const TemporaryTables& temporary_tables() const { return temporary_tables_; }
  void set_temporary_tables(TemporaryTables tables) { temporary_tables_ = std::move(tables); }
  void store_table(TemporaryTable table);  // which a statement has written; throws when it breaks a constraint

  void change_setting(std::string_view name, std::optional<std::string_view> value, bool local);  // thread-safe
  void check_right_to_change(const Settings& before, const Settings& after) const;                // throws 42501
  void notify(Severity severity, const SqlError& notice);

  // The hints that the configuration attaches to this statement's fingerprint.
  std::string attached_hints(std::string_view sql);

  const std::shared_ptr<const PlanReport>& plan_report() const { return plan_report_; }
  void keep_plan_report(std::shared_ptr<const PlanReport> report) { plan_report_ = std::move(report); }

 private:
  const Setup& setup();  // the gateway's, without its lock

  Gateway& gateway_;
  Client& client_;
  std::shared_ptr<Activity> activity_;
  SessionSettings settings_;
  RandomGenerator random_generator_;
  TemporaryTables temporary_tables_;
  Transaction transaction_{*this};
  BindingScopes scopes_{*this};
  SessionPlans plans_{gateway_};
  std::shared_ptr<const Setup> setup_;
  std::uint64_t setup_generation_ = 0;
  std::shared_ptr<const PlanReport> plan_report_;
  PreparedStatements statements_;
  Portals portals_;
};

}  // namespace sluice
