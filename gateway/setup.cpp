#include "gateway/setup.h"

#include <utility>

#include "connectors/driver/driver.h"
#include "gateway/login/authenticator.h"
#include "gateway/settings/settings_policy.h"
#include "pushdown/source_profile.h"
#include "sql/fingerprint.h"
#include "sql/hints.h"

namespace sluice {
namespace {

Settings system_settings(const Config& config) {
  Settings settings = Settings()
                          .with_fixed("ssl", Authenticator::offers_tls(config) ? "on" : "off")
                          .with_fixed("port", std::to_string(config.listen.port))
                          .with_fixed("max_connections", std::to_string(config.listen.max_connections));
  for (const auto& [name, value] : config.settings) {
    try {
      settings = settings.with_configured(name, value);
    } catch (const SqlError& error) {
      throw SqlError(SqlState::ConfigFileError, "{}: settings.{}: {}", config.path, name, error.what())
          .with_hint(error.hint());
    }
  }
  return settings;
}

void check_hints(const Config& config) {
  for (const auto& [fingerprint, hints] : config.hints) {
    try {
      if (fingerprint.size() != fingerprint_of("").size() ||
          fingerprint.find_first_not_of("0123456789abcdef") != std::string::npos) {
        throw SqlError(SqlState::SyntaxError, "the key must be a fingerprint, as the command log shows it");
      }
      check_attached_hints(hints);
    } catch (const SqlError& error) {
      throw SqlError(SqlState::ConfigFileError, "{}: hints.{}: {}", config.path, fingerprint, error.what());
    }
  }
}

}  // namespace

Setup::Setup(Config checked)
    : config(std::make_shared<const Config>(std::move(checked))),
      settings(system_settings(*config)),
      authenticator(std::make_shared<Authenticator>(*config)) {
  SettingsPolicy::check(*config, settings);
  check_hints(*config);
  for (const auto& source : config->sources) {
    driver_for(*source);
    if (!source->capabilities_file.empty()) check_capability_file(source->capabilities_file);
  }
}

std::shared_ptr<const SettingsPolicy> Setup::policy_for(const User& user) const {
  const Settings system =
      settings.with_fixed("session_authorization", user.name).with_fixed("is_superuser", user.admin ? "on" : "off");
  return std::make_shared<const SettingsPolicy>(*config, system, user.name);
}

}  // namespace sluice
