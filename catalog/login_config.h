#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/network.h"

namespace sluice {

class ConfigNode;
struct ListenConfig;

// The paths are those of PEM files, and empty when not given.
struct TlsConfig {
  std::string certificate;
  std::string key;
  std::string client_ca;
  std::string client_crl;
  std::optional<bool> required;  // by default, of every client that is not on loopback
};

enum class LoginMethod : std::uint8_t { Password, Ldap, Certificate, Reject };

// How the clients that meet all of its conditions log in. An empty condition is met.
struct HostRule {
  std::vector<std::string> users;
  std::vector<Network> addresses;
  std::optional<bool> tls;
  LoginMethod method = LoginMethod::Password;
  bool needs_certificate = false;
};

// In the patterns, {user} is the name that the client gave and {dn} the entry that it stands for.
struct LdapConfig {
  struct Search {
    std::string base;
    std::string filter;
  };

  std::vector<std::string> urls;
  bool start_tls = true;  // for ldap:// URLs
  std::string ca;
  std::chrono::milliseconds timeout = std::chrono::seconds(5);
  std::string bind_dn;  // the account that searches; may be empty
  std::string bind_password;
  std::string user_dn;  // empty when users are searched for
  std::optional<Search> users;
  std::optional<Search> groups;
  std::string group_attribute = "cn";
  // Without it, a group gives the role of its own name.
  std::optional<std::map<std::string, std::vector<std::string>>> group_roles;
  std::vector<std::string> admin_groups;
};

// How many logins may fail in each `period`. 0 is any number.
struct ThrottleConfig {
  std::size_t user_failures = 10;  // of one name from one address
  std::size_t address_failures = 100;
  std::chrono::milliseconds period = std::chrono::minutes(1);
};

// The keys "tls" and "logins".
struct LoginConfig {
  TlsConfig tls;
  std::vector<HostRule> rules = {HostRule{}};
  std::optional<LdapConfig> ldap;
  ThrottleConfig throttle;
  std::size_t admin_slots = 1;
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
};

LoginConfig read_logins(const ConfigNode& root, const ListenConfig& listen);

}  // namespace sluice
