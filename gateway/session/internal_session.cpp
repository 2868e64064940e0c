#include "gateway/session/internal_session.h"

#include <cstdint>
#include <utility>

#include "catalog/grant_index.h"
#include "core/time/calendar.h"
#include "gateway/login/crypto.h"

namespace sluice {

InternalSession::InternalSession(Gateway& gateway, const std::string& role, std::string_view application) {
  const std::shared_ptr<const Setup> setup = gateway.setup();
  const std::shared_ptr<const User> known = role.empty() ? gateway_role() : setup->config->find_role(role);
  if (!known) throw SqlError(SqlState::InvalidAuthorization, "role {} does not exist", quoted(role));
  const std::shared_ptr<const SettingsPolicy> policy = setup->policy_for(*known);
  const Settings defaults = policy->defaults();
  const Settings settings = policy->settle(defaults, defaults.with("application_name", application));

  Activity::Identity identity;
  identity.connection.session_user = known->name;
  identity.connection.server_start = gateway.started();
  identity.user_oid = known->oid;
  identity.database = "sluice";
  identity.cancel_key = random_cancel_key();
  identity.started = current_timestamp();
  session_ = std::make_unique<Session>(gateway, nobody_, gateway.activities().add(std::move(identity), SIZE_MAX),
                                       settings, policy);
  session_->scopes().act_as(known);
  activity().note_labels(std::string(application), "");
}

std::shared_ptr<Request> InternalSession::start_request(std::string description) {
  const SharedText text = std::make_shared<const std::string>(std::move(description));
  auto request = std::make_shared<Request>(*session_, text, *text);
  request->start();
  return request;
}

}  // namespace sluice
