#include "gateway/model/session_scope.h"

#include "gateway/login/session_user.h"
#include "gateway/model/definitions.h"
#include "gateway/session/session.h"

namespace sluice {

std::shared_ptr<const Catalog> catalog_for(Session& session, std::shared_ptr<const Catalog> published) {
  const ModelDraft* draft = session.transaction().draft().get();
  if (draft == nullptr) return published;
  if (!draft->catalog || draft->catalog->version() != published->version()) {
    Definitions& definitions = session.gateway().definitions();
    const auto lock = definitions.lock_changes();
    draft->catalog = definitions.catalog_with(session.gateway(), definitions.stored_with(*draft));
  }
  return draft->catalog;
}

std::shared_ptr<const User> current_role(const Session& session, const Config& config, std::string_view role) {
  const Activity::Identity& identity = session.activity().identity();
  const std::string& name = identity.connection.session_user;
  std::shared_ptr<const User> user = session_user(config, name, identity.directory_groups);
  if (!user) {
    const SqlError removed(SqlState::InvalidAuthorization, "user {} was removed, or may no longer log in",
                           quoted(name));
    session.activity().terminate(removed);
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
