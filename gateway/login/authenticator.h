#pragma once

#include <memory>
#include <optional>

#include "catalog/config.h"
#include "catalog/login_config.h"
#include "core/error.h"
#include "gateway/login/applicant.h"
#include "gateway/login/credentials.h"
#include "gateway/net/tls.h"

namespace sluice {

// What one configuration asks of those who log in. Immutable.
class Authenticator {
 public:
  explicit Authenticator(const Config& config);  // throws F0000

  static bool offers_tls(const Config& config);
  const TlsContext* tls() const { return tls_ ? &*tls_ : nullptr; }
  const Credentials& credentials() const { return credentials_; }

  // Throws 28000 when the client has to use TLS and does not.
  void admit_transport(const std::string& address, bool encrypted) const;
  // The rule that lets the client try, once its transport and certificate are as asked. Throws 28000 otherwise.
  const HostRule& rule_for(const Applicant& applicant) const;

 private:
  std::shared_ptr<const LoginConfig> config_;
  Credentials credentials_;
  std::optional<TlsContext> tls_;
};

// Whether there is such a user, and their password has not expired.
bool may_use_password(const User* user);

// The one answer to a wrong name and to a wrong password.
SqlError wrong_password(const Applicant& applicant);

// For an applicant whose rule asks for no more than the certificate that rule_for() has checked.
LoggedIn log_in_by_certificate(const Config& config, const Applicant& applicant);

}  // namespace sluice
