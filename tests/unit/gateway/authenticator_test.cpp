// What clients on other addresses than loopback meet. Nothing here opens a socket.

#include "gateway/login/authenticator.h"

#include <gtest/gtest.h>

#include "gateway/login/login_gate.h"

namespace sluice {
namespace {

Config config_with(const std::string& host, const LoginConfig& logins = {}) {
  Config config;
  config.listen.host = host;
  config.logins = std::make_shared<LoginConfig>(logins);
  return config;
}

TEST(Authenticator, RequiresTlsOffLoopback) {
  const Authenticator authenticator(config_with("0.0.0.0"));
  EXPECT_NE(authenticator.tls(), nullptr);
  for (const char* address : {"192.0.2.1", "::ffff:192.0.2.1", "2001:db8::1", "fe80::1%eth0"}) {
    EXPECT_THROW(authenticator.rule_for({"ana", address, false}), SqlError) << address;
    EXPECT_NO_THROW(authenticator.rule_for({"ana", address, true})) << address;
  }
  for (const char* address : {"127.0.0.1", "127.8.9.1", "::1", "::ffff:127.0.0.1"})
    EXPECT_NO_THROW(authenticator.rule_for({"ana", address, false})) << address;
  EXPECT_EQ(Authenticator(config_with("localhost")).tls(), nullptr);
}

TEST(Authenticator, TakesClearPasswordsOnlyOverTlsEvenWhereItIsOptional) {
  LoginConfig logins;
  logins.tls.required = false;
  EXPECT_NO_THROW(Authenticator(config_with("::", logins)).rule_for({"ana", "192.0.2.1", false}));
  logins.rules.front().method = LoginMethod::Ldap;
  EXPECT_THROW(Authenticator(config_with("::", logins)).rule_for({"ana", "192.0.2.1", false}), SqlError);
}

TEST(LoginGate, CountsAnIpv6SiteAsOneAddress) {
  LoginGate gate;
  const ThrottleConfig once = {1, 1, std::chrono::hours(1)};
  gate.note_failure({"ana", "2001:db8::1"}, once);
  EXPECT_THROW(gate.check_throttle({"bo", "2001:db8::2"}, once), SqlError);
  EXPECT_NO_THROW(gate.check_throttle({"ana", "2001:db8:0:1::1"}, once));
}

}  // namespace
}  // namespace sluice
