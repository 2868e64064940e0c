#pragma once

#include <memory>
#include <string_view>

#include "catalog/catalog.h"
#include "catalog/user.h"

namespace sluice {

class Session;

// The gateway's catalog, or the one that the session's transaction has made of it.
std::shared_ptr<const Catalog> catalog_for(Session& session, std::shared_ptr<const Catalog> published);

// Whose rights the session has under this configuration and this value of the setting `role`. Throws when its user may
// not take that role, and ends the session when its user is gone.
std::shared_ptr<const User> current_role(const Session& session, const Config& config, std::string_view role);

}  // namespace sluice
