#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "catalog/config.h"
#include "catalog/user.h"
#include "gateway/settings/settings_policy.h"

namespace sluice {

using NamedValues = std::vector<std::pair<std::string, std::string>>;

// The startup packet's parameter `options`: -c name=value, or --name=value.
NamedValues parse_options(std::string_view text);

// Those that ALTER ROLE ... SET has given to all users, and then to this one.
NamedValues role_defaults(const Config& config, const User& user);

// The settings of a session whose client asked for these values at its login.
Settings initial_settings(const std::shared_ptr<const SettingsPolicy>& policy, const NamedValues& defaults,
                          NamedValues requested);

}  // namespace sluice
