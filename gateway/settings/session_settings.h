#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "core/settings.h"
#include "gateway/settings/settings_digest.h"
#include "gateway/settings/settings_policy.h"

namespace sluice {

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

}  // namespace sluice
