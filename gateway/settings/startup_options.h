#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gateway/settings/settings_policy.h"

namespace sluice {

struct Model;  // catalog/model.h

using NamedValues = std::vector<std::pair<std::string, std::string>>;

// The startup packet's parameter `options`: -c name=value, or --name=value.
NamedValues parse_options(std::string_view text);

// Those that ALTER ROLE ... SET has given to all users, and then to this one.
NamedValues role_defaults(const Model& model, const std::string& user);

// The settings of a session whose client asked for these values at its login.
Settings initial_settings(const std::shared_ptr<const SettingsPolicy>& policy, const NamedValues& defaults,
                          NamedValues requested);

}  // namespace sluice
