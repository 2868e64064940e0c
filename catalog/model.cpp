#include "catalog/model.h"

#include <algorithm>

namespace sluice {

bool Mask::applies_to(const User& user) const {
  const auto is_user = [&](const std::string& role) { return user.is(role); };
  return !user.bypasses_policies && std::any_of(roles.begin(), roles.end(), is_user) &&
         std::none_of(except.begin(), except.end(), is_user);
}

bool Protection::hides_anything_from(const User& user) const {
  return filters_rows_of(user) ||
         std::any_of(masks.begin(), masks.end(), [&](const auto& entry) { return entry.second.applies_to(user); });
}

}  // namespace sluice
