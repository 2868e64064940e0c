#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/eval_context.h"
#include "core/settings.h"
#include "gateway/session/settings_policy.h"

namespace sluice {

// What nearly every statement needs of the settings, looked up once.
struct SettingsDigest {
  explicit SettingsDigest(Settings all);

  Settings settings;
  EvalContext formats;
  std::string application;
  std::chrono::milliseconds statement_timeout;

  std::size_t max_disk;
  bool uses_plan_cache;
  bool holds_snapshots;  // REPEATABLE READ or above

  std::string band;  // the transaction's and the session's
  bool keeps_plan;   // showplan
  bool debugs_planner;
  bool traces;
  bool plans_only;  // noexec
  bool drops_rows;  // last0_mode
  bool allows_partial;
  bool warns_of_retries;
  bool tags_source_queries;
  bool sets_refresh_intervals;
  std::size_t fetch_rows;
  std::optional<std::chrono::milliseconds> log_plan_from;
};

// A session's settings, and their changes in the current transaction. Thread-safe, for the sake of set_config().
class SessionSettings {
 public:
  // To undo changes by.
  struct State {
    std::shared_ptr<const SettingsDigest> current;
    std::optional<Settings> after_commit;  // where SET LOCAL made it differ
  };

  SessionSettings(const Settings& initial, std::shared_ptr<const SettingsPolicy> policy);

  std::shared_ptr<const SettingsDigest> current() const;
  const Settings& initial() const { return initial_; }

  const SettingsPolicy& policy() const { return *policy_; }

  // No value is RESET.
  void change(std::string_view name, std::optional<std::string_view> value, bool local);
  void reset_all();

  State state() const;
  void restore(State state);
  void end_transaction(bool commit);

 private:
  void check_identity(std::string_view name, std::string_view value) const;

  const Settings initial_;
  const std::shared_ptr<const SettingsPolicy> policy_;
  mutable std::mutex mutex_;
  State state_;
  std::shared_ptr<const SettingsDigest> committed_;
};

// The text that SET's list of values stands for.
std::string join_setting_values(std::string_view name, std::span<const std::string> values);

}  // namespace sluice
