#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "connectors/system/session_catalog.h"
#include "gateway/settings/settings_digest.h"

namespace sluice {

class Session;

// All that binding and planning depend on, besides a statement's text and the types of its parameters.
struct BindingScope {
  std::shared_ptr<const SessionCatalog> catalog;
  std::string key;       // equal for two sessions that may share plans
  std::uint64_t serial;  // within the session
};

// Makes a session's scopes, and keeps the last for as long as nothing in it changes.
class BindingScopes {
 public:
  explicit BindingScopes(Session& session) : session_(session) {}

  std::shared_ptr<const BindingScope> over(std::shared_ptr<const Catalog> published,
                                           const std::shared_ptr<const SettingsDigest>& digest);
  const BindingScope* last() const { return scope_.get(); }

  // The gateway's catalog, or the one that the session's transaction has made of it.
  std::shared_ptr<const Catalog> with_draft(std::shared_ptr<const Catalog> published) const;

  // Whose rights the session has under this value of the setting `role`. Throws when its user may not take that role,
  // and ends the session when its user is gone.
  std::shared_ptr<const User> role_named(std::string_view role, const Config& config) const;
  // For a session of the gateway's own: it has this role's rights, though that may not be one who can log in.
  void act_as(std::shared_ptr<const User> role) { acting_role_ = std::move(role); }

 private:
  std::string key_of(const CatalogScope& scope, const Settings& settings, std::uint64_t generation) const;

  Session& session_;
  std::shared_ptr<const User> acting_role_;
  std::shared_ptr<const BindingScope> scope_;
  // What scope_ was made of, besides its catalog.
  std::shared_ptr<const SettingsDigest> digest_;
  std::uint64_t generation_ = 0;
  std::uint64_t tables_version_ = 0;
};

}  // namespace sluice
