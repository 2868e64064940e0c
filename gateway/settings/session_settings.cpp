#include "gateway/settings/session_settings.h"

#include <utility>

#include "core/error.h"
#include "core/settings_table.h"

namespace sluice {
namespace {

// The settings with which the next transaction starts.
std::shared_ptr<const SettingsDigest> with_default_modes(Settings settings) {
  for (const std::string mode : {"transaction_isolation", "transaction_read_only", "transaction_deferrable"}) {
    const std::string wanted = settings.text("default_" + mode);
    if (settings.text(mode) != wanted) settings = settings.with(mode, wanted);
  }
  return std::make_shared<const SettingsDigest>(std::move(settings));
}

}  // namespace

SessionSettings::SessionSettings(const Settings& initial, std::shared_ptr<const SettingsPolicy> policy)
    : initial_(initial),
      policy_(std::move(policy)),
      state_{with_default_modes(initial), std::nullopt},
      committed_(state_.current) {}

std::shared_ptr<const SettingsDigest> SessionSettings::current() const {
  const std::lock_guard lock(mutex_);
  return state_.current;
}

void SessionSettings::check_identity(std::string_view name, std::string_view value) const {
  const SettingInfo* setting = find_setting(name);
  if (setting == nullptr || setting->name != "session_authorization" || value == initial_.text(setting->name)) return;
  throw unsupported("SET SESSION AUTHORIZATION to another user").with_hint("Use SET ROLE.");
}

void SessionSettings::change(std::string_view name, std::optional<std::string_view> value, bool local) {
  if (value) check_identity(name, *value);
  const std::lock_guard lock(mutex_);
  const Settings before = state_.current->settings;
  const Settings after = value ? policy_->changed(before, name, *value) : policy_->reset(before, name, initial_);
  if (local && !state_.after_commit) state_.after_commit = before;
  if (!local && state_.after_commit) {
    state_.after_commit = policy_->settle(*state_.after_commit, state_.after_commit->with_value_of(name, after));
  }
  state_.current = std::make_shared<const SettingsDigest>(after);
}

void SessionSettings::reset_all() {
  const std::lock_guard lock(mutex_);
  if (state_.after_commit) state_.after_commit = state_.after_commit->with_values_of(initial_);
  state_.current = std::make_shared<const SettingsDigest>(state_.current->settings.with_values_of(initial_));
}

SessionSettings::State SessionSettings::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

void SessionSettings::restore(State state) {
  const std::lock_guard lock(mutex_);
  state_ = std::move(state);
}

void SessionSettings::end_transaction(bool commit) {
  const std::lock_guard lock(mutex_);
  if (state_.current == committed_) return;
  if (commit) committed_ = with_default_modes(state_.after_commit.value_or(state_.current->settings));
  state_ = {committed_, std::nullopt};
}

}  // namespace sluice
