#include "gateway/login/session_user.h"

#include <algorithm>

#include "catalog/login_config.h"

namespace sluice {

std::shared_ptr<const User> session_user(const Config& config, const std::string& name,
                                         const std::optional<std::vector<std::string>>& directory_groups) {
  std::shared_ptr<const User> listed = config.find_user(name);
  if (!directory_groups) return listed;
  // A role, or a user with a password of their own, is someone else than the directory's user of that name.
  const std::optional<LdapConfig>& ldap = config.logins->ldap;
  if (!ldap || (listed ? !listed->password.empty() : config.find_role(name) != nullptr)) return nullptr;

  std::vector<std::string> roles;
  bool admin = false;
  for (const std::string& group : *directory_groups) {
    admin = admin || std::find(ldap->admin_groups.begin(), ldap->admin_groups.end(), group) != ldap->admin_groups.end();
    if (!ldap->group_roles) {
      roles.push_back(group);
    } else if (const auto mapped = ldap->group_roles->find(group); mapped != ldap->group_roles->end()) {
      roles.insert(roles.end(), mapped->second.begin(), mapped->second.end());
    }
  }
  return config.user_with(name, roles, admin);
}

}  // namespace sluice
