#include "gateway/login/authenticator.h"

#include <algorithm>

#include "catalog/console_config.h"
#include "core/time/calendar.h"

namespace sluice {
namespace {

bool applies(const HostRule& rule, const Applicant& applicant) {
  const std::optional<Network> address = Network::parse(applicant.address);
  const auto holds_address = [&](const Network& network) { return address && network.contains(*address); };
  return rule.tls.value_or(applicant.encrypted) == applicant.encrypted &&
         (rule.users.empty() || std::find(rule.users.begin(), rule.users.end(), applicant.user) != rule.users.end()) &&
         (rule.addresses.empty() || std::any_of(rule.addresses.begin(), rule.addresses.end(), holds_address));
}

SqlError refusal_for_lack_of_tls(std::string_view message) {
  return SqlError(SqlState::InvalidAuthorization, "{}", message).with_hint("Connect with sslmode=require.");
}

SqlError wrong_certificate(const Applicant& applicant) {
  return {SqlState::InvalidAuthorization, "certificate authentication failed for user {}", quoted(applicant.user)};
}

}  // namespace

Authenticator::Authenticator(const Config& config) : config_(config.logins), credentials_(config) {
  if (offers_tls(config)) tls_.emplace(config_->tls);
}

bool Authenticator::offers_tls(const Config& config) {
  const TlsConfig& tls = config.logins->tls;
  const bool console_is_open = config.console && !config.console->host.empty() && !is_loopback(config.console->host);
  return !tls.certificate.empty() || tls.required.value_or(!is_loopback(config.listen.host) || console_is_open);
}

void Authenticator::admit_transport(const std::string& address, bool encrypted) const {
  if (!encrypted && config_->tls.required.value_or(!is_loopback(address)))
    throw refusal_for_lack_of_tls("this server takes only TLS connections");
}

const HostRule& Authenticator::rule_for(const Applicant& applicant) const {
  admit_transport(applicant.address, applicant.encrypted);
  const auto rule = std::find_if(config_->rules.begin(), config_->rules.end(),
                                 [&](const HostRule& candidate) { return applies(candidate, applicant); });
  if (rule == config_->rules.end() || rule->method == LoginMethod::Reject) {
    throw SqlError(SqlState::InvalidAuthorization, "no login rule admits host {}, user {}, {}",
                   quoted(applicant.address), quoted(applicant.user), applicant.encrypted ? "TLS" : "no TLS");
  }
  if (rule->needs_certificate && !applicant.certificate_name)
    throw SqlError(SqlState::InvalidAuthorization, "connection requires a valid client certificate");
  if (rule->needs_certificate && applicant.certificate_name != applicant.user) throw wrong_certificate(applicant);
  if (rule->method == LoginMethod::Ldap && !applicant.encrypted && !is_loopback(applicant.address))
    throw refusal_for_lack_of_tls("a directory password is taken only over TLS");
  return *rule;
}

bool may_use_password(const User* user) {
  return user != nullptr && (!user->valid_until || current_timestamp() <= *user->valid_until);
}

SqlError wrong_password(const Applicant& applicant) {
  return {SqlState::InvalidPassword, "password authentication failed for user {}", quoted(applicant.user)};
}

LoggedIn log_in_by_certificate(const Config& config, const Applicant& applicant) {
  std::shared_ptr<const User> user = config.find_user(applicant.user);
  if (!user) throw wrong_certificate(applicant);
  return {std::move(user)};
}

}  // namespace sluice
