#include "catalog/login_config.h"

#include <algorithm>

#include "catalog/config.h"
#include "catalog/config_node.h"
#include "catalog/text_file.h"

namespace sluice {
namespace {

std::chrono::milliseconds duration_up_to_a_day(const ConfigNode& node) {
  const std::chrono::milliseconds duration = node.duration();
  if (duration.count() == 0 || duration > std::chrono::hours(24)) throw node.error("must be from 1ms to 1d");
  return duration;
}

// A list that is not empty, or one value that stands for it.
std::vector<ConfigNode> one_or_more(const ConfigNode& node) {
  if (!node.is_array()) return {node};
  std::vector<ConfigNode> elements = node.elements();
  if (elements.empty()) throw node.error("must not be empty");
  return elements;
}

std::vector<std::string> read_names(const ConfigNode& node) {
  std::vector<std::string> names;
  for (const ConfigNode& name : one_or_more(node)) names.push_back(name.text());
  return names;
}

TlsConfig read_tls(const ConfigNode& node) {
  node.allow_keys({"certificate", "key", "client_ca", "client_crl", "required"});
  TlsConfig tls;
  if (node.find("certificate") || node.find("key") || node.find("client_ca")) {
    tls.certificate = node.at("certificate").path();
    tls.key = node.at("key").path();
  }
  if (node.find("client_ca") || node.find("client_crl")) tls.client_ca = node.at("client_ca").path();
  if (const auto list = node.find("client_crl")) tls.client_crl = list->path();
  if (const auto required = node.find("required")) tls.required = required->flag();
  return tls;
}

std::string read_ldap_url(const ConfigNode& node, bool start_tls) {
  std::string url = node.text();
  const std::size_t scheme_end = url.find("://");
  const std::string scheme = url.substr(0, scheme_end);
  const std::string server = scheme_end == std::string::npos ? "" : url.substr(scheme_end + 3);
  if ((scheme != "ldap" && scheme != "ldaps") || server.empty() || server.find_first_of("/?@, ") != std::string::npos)
    throw node.error("must be ldap://host[:port] or ldaps://host[:port]");
  const std::string host =
      server[0] == '[' ? server.substr(1, server.find(']') - 1) : server.substr(0, server.find(':'));
  if (scheme == "ldap" && !start_tls && !is_loopback(host))
    throw node.error("passwords may go to a directory without TLS only on loopback");
  return url;
}

std::string read_pattern(const ConfigNode& node, bool may_use_dn) {
  std::string pattern = node.text();
  const bool has_dn = pattern.find("{dn}") != std::string::npos;
  if (has_dn ? !may_use_dn : pattern.find("{user}") == std::string::npos)
    throw node.error(may_use_dn ? "must hold {dn} or {user}" : "must hold {user}, and not {dn}");
  return pattern;
}

LdapConfig::Search read_search(const ConfigNode& node, const char* default_filter, bool may_use_dn) {
  const auto filter = node.find("filter");
  return {node.at("base").text(), filter ? read_pattern(*filter, may_use_dn) : default_filter};
}

void read_groups(const ConfigNode& node, LdapConfig& ldap) {
  node.allow_keys({"base", "filter", "attribute", "roles", "admin"});
  ldap.groups = read_search(node, "(member={dn})", /*may_use_dn=*/true);
  if (const auto attribute = node.find("attribute")) ldap.group_attribute = attribute->text();
  if (const auto admin = node.find("admin")) ldap.admin_groups = read_names(*admin);
  if (const auto roles = node.find("roles")) {
    auto& group_roles = ldap.group_roles.emplace();
    for (const ConfigNode& group : roles->members()) group_roles[group.key()] = read_names(group);
  }
}

void read_search_account(const ConfigNode& node, LdapConfig& ldap) {
  const auto password = node.find("bind_password");
  const auto file = node.find("bind_password_file");
  if (!password && !file && !node.find("bind_dn")) return;
  ldap.bind_dn = node.at("bind_dn").text();
  if (password.has_value() == file.has_value())
    throw node.error(R"(needs one of the keys "bind_password" and "bind_password_file")");
  if (password) ldap.bind_password = password->text();
  if (file) ldap.bind_password = read_secret(file->path());
  if (ldap.bind_password.empty()) throw node.error("the bind password is empty");
}

LdapConfig read_ldap(const ConfigNode& node) {
  node.allow_keys({"url", "start_tls", "ca", "timeout", "bind_dn", "bind_password", "bind_password_file", "user_dn",
                   "users", "groups"});
  LdapConfig ldap;
  if (const auto start_tls = node.find("start_tls")) ldap.start_tls = start_tls->flag();
  for (const ConfigNode& url : one_or_more(node.at("url"))) ldap.urls.push_back(read_ldap_url(url, ldap.start_tls));
  if (const auto ca = node.find("ca")) ldap.ca = ca->path();
  if (const auto timeout = node.find("timeout")) ldap.timeout = duration_up_to_a_day(*timeout);
  read_search_account(node, ldap);
  if (const auto pattern = node.find("user_dn")) ldap.user_dn = read_pattern(*pattern, /*may_use_dn=*/false);
  if (const auto users = node.find("users")) {
    users->allow_keys({"base", "filter"});
    ldap.users = read_search(*users, "(uid={user})", /*may_use_dn=*/false);
  }
  if (ldap.user_dn.empty() != ldap.users.has_value())
    throw node.error(R"(needs one of the keys "user_dn" and "users")");
  if (const auto groups = node.find("groups")) read_groups(*groups, ldap);
  return ldap;
}

LoginMethod read_method(const ConfigNode& node) {
  const std::string name = node.text();
  if (name == "password") return LoginMethod::Password;
  if (name == "ldap") return LoginMethod::Ldap;
  if (name == "certificate") return LoginMethod::Certificate;
  if (name == "reject") return LoginMethod::Reject;
  throw node.error(R"(must be "password", "ldap", "certificate" or "reject")");
}

std::vector<Network> read_networks(const ConfigNode& node) {
  std::vector<Network> networks;
  for (const ConfigNode& element : one_or_more(node)) {
    const std::optional<Network> network = Network::parse(element.text());
    if (!network) throw element.error("must be an IP address, or a range such as 10.0.0.0/8");
    networks.push_back(*network);
  }
  return networks;
}

HostRule read_rule(const ConfigNode& node, const LoginConfig& logins) {
  node.allow_keys({"users", "addresses", "tls", "method", "client_certificate"});
  HostRule rule;
  if (const auto users = node.find("users")) rule.users = read_names(*users);
  if (const auto addresses = node.find("addresses")) rule.addresses = read_networks(*addresses);
  if (const auto tls = node.find("tls")) rule.tls = tls->flag();
  rule.method = read_method(node.at("method"));
  const auto certificate = node.find("client_certificate");
  rule.needs_certificate = rule.method == LoginMethod::Certificate || (certificate && certificate->flag());
  if (rule.needs_certificate && logins.tls.client_ca.empty()) throw node.error(R"(needs the key "tls.client_ca")");
  if (rule.method == LoginMethod::Ldap && !logins.ldap) throw node.error(R"(needs the key "logins.ldap")");
  return rule;
}

ThrottleConfig read_throttle(const ConfigNode& node) {
  node.allow_keys({"user_failures", "address_failures", "period"});
  ThrottleConfig throttle;
  if (const auto most = node.find("user_failures")) throttle.user_failures = most->limit(0);
  if (const auto most = node.find("address_failures")) throttle.address_failures = most->limit(0);
  if (const auto period = node.find("period")) throttle.period = duration_up_to_a_day(*period);
  return throttle;
}

void read_section(const ConfigNode& node, const ListenConfig& listen, LoginConfig& logins) {
  node.allow_keys({"rules", "ldap", "throttle", "admin_slots", "timeout"});
  if (const auto ldap = node.find("ldap")) {
    logins.ldap = read_ldap(*ldap);
    logins.rules.front().method = LoginMethod::Ldap;
  }
  if (const auto rules = node.find("rules")) {
    logins.rules.clear();
    for (const ConfigNode& rule : one_or_more(*rules)) logins.rules.push_back(read_rule(rule, logins));
  }
  if (const auto throttle = node.find("throttle")) logins.throttle = read_throttle(*throttle);
  if (const auto slots = node.find("admin_slots")) logins.admin_slots = slots->integer(0, listen.max_connections - 1);
  if (const auto timeout = node.find("timeout")) logins.timeout = duration_up_to_a_day(*timeout);
}

}  // namespace

LoginConfig read_logins(const ConfigNode& root, const ListenConfig& listen) {
  LoginConfig logins;
  if (const auto node = root.find("tls")) logins.tls = read_tls(*node);
  if (const auto node = root.find("logins")) read_section(*node, listen, logins);

  const auto needs_certificate = [](const HostRule& rule) { return rule.needs_certificate; };
  if (!logins.tls.client_ca.empty() && std::none_of(logins.rules.begin(), logins.rules.end(), needs_certificate))
    throw root.at("tls").at("client_ca").error(R"(no rule in "logins.rules" asks for a certificate)");
  return logins;
}

}  // namespace sluice
