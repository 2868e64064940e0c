#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/config.h"

namespace sluice {

// Who a logged-in client is under this configuration; null when it has no such user any more. `directory_groups` are
// those that LDAP gave at the login, if it was asked.
std::shared_ptr<const User> session_user(const Config& config, const std::string& name,
                                         const std::optional<std::vector<std::string>>& directory_groups);

}  // namespace sluice
