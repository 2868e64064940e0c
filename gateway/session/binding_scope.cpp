#include "gateway/session/binding_scope.h"

#include <utility>

#include "gateway/login/session_user.h"
#include "gateway/model/definitions.h"
#include "gateway/session/session.h"

namespace sluice {

std::shared_ptr<const BindingScope> BindingScopes::over(std::shared_ptr<const Catalog> published,
                                                        const std::shared_ptr<const SettingsDigest>& digest) {
  const Settings& settings = digest->settings;
  const std::uint64_t generation = session_.gateway().generation();
  const TemporaryTables& temporary = session_.temporary_tables();
  const std::shared_ptr<const Catalog> catalog = with_draft(std::move(published));
  if (scope_ && scope_->catalog->scope().catalog == catalog && generation_ == generation &&
      tables_version_ == temporary.version &&
      (digest_ == digest || digest_->settings.planning_key() == settings.planning_key())) {
    return scope_;
  }
  CatalogScope scope = {catalog, catalog->config(), nullptr, session_.activity().identity().database, std::nullopt, {}};
  scope.user = acting_role_ ? acting_role_ : role_named(settings.text("role"), *scope.config);
  if (settings.is_set("search_path")) scope.search_path = settings.text("search_path");
  for (const auto& table : temporary.tables) scope.temporary_tables.push_back(table->definition());
  std::string key = key_of(scope, settings, generation);

  scope_ = std::make_shared<const BindingScope>(
      BindingScope{make_session_catalog(session_.gateway().system_tables(), std::move(scope)), std::move(key),
                   scope_ ? scope_->serial + 1 : 1});
  digest_ = digest;
  generation_ = generation;
  tables_version_ = temporary.version;
  return scope_;
}

// It has the roles, since those who share a name may have come with different groups of a directory.
std::string BindingScopes::key_of(const CatalogScope& scope, const Settings& settings, std::uint64_t generation) const {
  const std::shared_ptr<const ModelDraft>& draft = session_.transaction().draft();
  std::string key = fmt::format("{}/{}/{}/{}/{}", generation, scope.catalog->version(),
                                session_.temporary_tables().version, draft ? draft->serial : 0, scope.user->admin);
  for (const std::string& name : scope.user->roles) key.append(name).push_back('\0');
  return key + fmt::format("{0}{1}{0}{2}{0}{3}", '\0', session_.activity().identity().connection.session_user,
                           scope.database, settings.planning_key());
}

std::shared_ptr<const Catalog> BindingScopes::with_draft(std::shared_ptr<const Catalog> published) const {
  const ModelDraft* draft = session_.transaction().draft().get();
  if (draft == nullptr) return published;
  if (!draft->catalog || draft->catalog->version() != published->version()) {
    Definitions& definitions = session_.gateway().definitions();
    const auto lock = definitions.lock_changes();
    draft->catalog = definitions.catalog_with(session_.gateway(), definitions.stored_with(*draft));
  }
  return draft->catalog;
}

std::shared_ptr<const User> BindingScopes::role_named(std::string_view role, const Config& config) const {
  const Activity::Identity& identity = session_.activity().identity();
  const std::string& name = identity.connection.session_user;
  std::shared_ptr<const User> user = session_user(config, name, identity.directory_groups);
  if (!user) {
    const SqlError removed(SqlState::InvalidAuthorization, "user {} was removed, or may no longer log in",
                           quoted(name));
    session_.activity().terminate(removed);
    throw SqlError(removed);
  }
  if (role == "none" || role == name) return user;
  std::shared_ptr<const User> taken = config.find_role(role);
  if (!user->admin && !(taken && user->is(role)))
    throw SqlError(SqlState::InsufficientPrivilege, "permission denied to set role {}", quoted(role));
  if (!taken) throw SqlError(SqlState::InvalidParameterValue, "role {} does not exist", quoted(role));
  return taken;
}

}  // namespace sluice
