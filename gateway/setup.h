#pragma once

#include <memory>

#include "catalog/config.h"
#include "core/settings.h"

namespace sluice {

class Authenticator;
class SettingsPolicy;

// A configuration, checked and made ready for use.
struct Setup {
  explicit Setup(Config checked);  // throws F0000

  std::shared_ptr<const SettingsPolicy> policy_for(const User& user) const;

  std::shared_ptr<const Config> config;
  Settings settings;  // that sessions start from
  std::shared_ptr<const Authenticator> authenticator;
};

}  // namespace sluice
