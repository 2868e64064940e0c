#include "gateway/login/password_login.h"

#include <thread>

#include "gateway/gateway.h"
#include "gateway/log/operator_report.h"
#include "gateway/login/authenticator.h"
#include "gateway/login/crypto.h"
#include "gateway/login/directory.h"
#include "gateway/login/login_gate.h"
#include "gateway/login/session_user.h"

namespace sluice {
namespace {

// A directory answers sooner for a name that it lacks. No refusal comes before this, which hides the difference.
constexpr std::chrono::milliseconds kLeastRefusalTime{100};

// The client is not told that the directory is out of reach, since users with a password of their own would stand out.
std::optional<std::vector<std::string>> ask_directory(const LdapConfig& ldap, const std::string& user,
                                                      const std::string& password) {
  try {
    return groups_in_directory(ldap, user, password);
  } catch (const SqlError& failure) {
    report_to_operator(failure.what());
    return std::nullopt;
  }
}

}  // namespace

LoggedIn log_in_with_password(Gateway& gateway, const Applicant& applicant, const std::string& password) {
  const Instant began = Clock::now();
  const std::shared_ptr<const Setup> setup = gateway.setup();
  const LoginConfig& logins = *setup->config->logins;
  const HostRule& rule = setup->authenticator->rule_for(applicant);
  if (rule.method == LoginMethod::Certificate) return log_in_by_certificate(*setup->config, applicant);

  const std::shared_ptr<const User> listed = setup->config->find_user(applicant.user);
  gateway.login_gate().check_throttle(applicant, logins.throttle);
  if (setup->authenticator->credentials().verifier_for(applicant.user).fits(password) && may_use_password(listed.get()))
    return {listed};
  if (rule.method == LoginMethod::Ldap && logins.ldap) {
    if (listed && !listed->password.empty()) {
      // It takes as long as for any other name, and the user's own password stays here.
      ask_directory(*logins.ldap, "sluice-" + std::to_string(began.time_since_epoch().count()), random_token());
    } else if (auto groups = ask_directory(*logins.ldap, applicant.user, password)) {
      if (auto user = session_user(*setup->config, applicant.user, groups)) return {std::move(user), std::move(groups)};
    }
  }
  gateway.login_gate().note_failure(applicant, logins.throttle);
  if (rule.method == LoginMethod::Ldap) std::this_thread::sleep_until(began + kLeastRefusalTime);
  throw wrong_password(applicant);
}

}  // namespace sluice
