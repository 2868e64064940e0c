#include "gateway/session/session.h"

#include <utility>

#include "core/settings_table.h"
#include "sql/fingerprint.h"

namespace sluice {

Session::Session(Gateway& gateway, Client& client, std::shared_ptr<Activity> activity, const Settings& settings,
                 std::shared_ptr<const SettingsPolicy> policy)
    : gateway_(gateway), client_(client), activity_(std::move(activity)), settings_(settings, std::move(policy)) {}

Session::~Session() {
  portals_.clear();
  gateway_.activities().remove(*activity_);
}

void Session::store_table(TemporaryTable table) {
  table.finish_writing();
  temporary_tables_ = temporary_tables_.with(std::move(table));
}

void Session::change_setting(std::string_view name, std::optional<std::string_view> value, bool local) {
  if (const SettingInfo* setting = find_setting(name); setting != nullptr && value) {
    const Settings before = settings_.current()->settings;
    if (setting->name == "role") {
      scopes_.role_named(*value, *scopes_.with_draft(gateway_.federation().latest_catalog())->config());
    } else if (setting->name == "partial_results") {
      check_right_to_change(before, before.with(name, *value));
    } else if (setting->name.starts_with("transaction_")) {
      transaction_.check_mode_change(before, before.with(name, *value));
    }
  }
  settings_.change(name, value, local);
}

void Session::check_right_to_change(const Settings& before, const Settings& after) const {
  if (before.flag("partial_results") || !after.flag("partial_results")) return;
  if (scopes_.role_named(before.text("role"), *gateway_.setup()->config)->allows_partial_results) return;
  throw SqlError(SqlState::InsufficientPrivilege, "permission denied to set parameter \"partial_results\"")
      .with_hint("It takes a role that allows partial results.");
}

void Session::notify(Severity severity, const SqlError& notice) {
  const std::string least = settings_.current()->settings.text("client_min_messages");
  if (least == "error" || (least == "warning" && severity == Severity::Notice)) return;
  client_.send_report(severity, notice);
}

std::string Session::attached_hints(std::string_view sql) {
  const auto& hints = setup().config->hints;
  if (hints.empty()) return {};
  const auto found = hints.find(fingerprint_of(sql));
  return found == hints.end() ? "" : found->second;
}

const Setup& Session::setup() {
  const std::uint64_t generation = gateway_.generation();
  if (std::exchange(setup_generation_, generation) != generation) setup_ = gateway_.setup();
  return *setup_;
}

}  // namespace sluice
