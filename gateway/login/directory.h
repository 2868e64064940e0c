#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/login_config.h"

namespace sluice {

// The names of the user's LDAP groups, or nullopt when the directory does not take this name and password. Throws when
// no server gives an answer.
std::optional<std::vector<std::string>> groups_in_directory(const LdapConfig& config, const std::string& user,
                                                            const std::string& password);

}  // namespace sluice
