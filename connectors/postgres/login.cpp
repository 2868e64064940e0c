#include "connectors/postgres/login.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <libpq-fe.h>
#include <openssl/x509.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "connectors/driver/connecting.h"
#include "connectors/driver/source_errors.h"
#include "connectors/postgres/postgres_driver.h"

namespace sluice {
namespace {

using ConnectionOptions = std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)>;
using Keywords = std::map<std::string, std::string>;

// libpq gets the URL without its password, since its messages quote what it cannot parse.
Keywords parse_hosts(const SourceConfig& config, const std::string& hosts) {
  const ConnectionOptions parsed(PQconninfoParse(("postgresql://" + hosts).c_str(), nullptr), PQconninfoFree);
  if (!parsed) throw source_unreachable(config.name, "the host in its URL is malformed");
  Keywords keywords;
  for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) keywords[option->keyword] = option->val;
  }
  return keywords;
}

Keywords connection_keywords(const SourceConfig& config, const std::optional<std::string>& password) {
  SourceUrl url = parse_url(config.url);
  Keywords keywords = std::move(url.options);
  keywords.merge(parse_hosts(config, url.hosts));
  if (!url.user.empty()) keywords.emplace("user", url.user);
  if (url.path.size() > 1) keywords.emplace("dbname", url.path.substr(1));
  if (password) keywords["password"] = *password;
  for (const char* file : {"sslrootcert", "sslcert", "sslkey", "sslcrl"}) {
    const auto path = keywords.find(file);
    if (path != keywords.end() && !path->second.starts_with('/')) path->second.insert(0, config.folder + "/");
  }
  const std::vector<std::string> hosts =
      absl::StrSplit(keywords[keywords.contains("hostaddr") ? "hostaddr" : "host"], ',');
  const bool asks_for_tls = keywords.contains("sslrootcert") || keywords.contains("sslcert");
  const bool is_local = std::all_of(hosts.begin(), hosts.end(), is_local_host);
  const bool has_mode = keywords.contains("sslmode");
  keywords.emplace("sslmode", is_local && !asks_for_tls ? "disable" : "verify-full");
  if (!has_mode) keywords.emplace("sslrootcert", X509_get_default_cert_dir() + std::string("/ca-certificates.crt"));
  keywords.insert({{"connect_timeout", std::to_string(whole_seconds(config.connect_timeout))},
                   {"application_name", "sluice"},
                   {"keepalives_idle", std::to_string(kKeepAliveIdleSeconds)},
                   {"keepalives_interval", std::to_string(kKeepAliveIntervalSeconds)},
                   {"keepalives_count", std::to_string(kKeepAliveProbes)},
                   {"tcp_user_timeout", std::to_string(kUnacknowledgedMilliseconds)}});
  keywords["client_encoding"] = "UTF8";
  keywords["gssencmode"] = "disable";  // only libpq could read such a connection
  return keywords;
}

// libpq tries no further host after one that takes the connection and closes it, as a proxy without a server does.
bool drop_hosts_tried(const PGconn* failed, Keywords& keywords) {
  if (!absl::StrContains(PQerrorMessage(failed), "server closed the connection") || keywords.contains("hostaddr"))
    return false;
  const std::vector<std::string> hosts = absl::StrSplit(keywords["host"], ',');
  std::vector<std::string> ports = absl::StrSplit(keywords["port"], ',');
  ports.resize(hosts.size(), std::string(ports.front()));
  for (std::ptrdiff_t next = 1; next < std::ssize(hosts); ++next) {
    if (hosts[next - 1] != PQhost(failed) || (!ports[next - 1].empty() && ports[next - 1] != PQport(failed))) continue;
    keywords["host"] = absl::StrJoin(hosts.begin() + next, hosts.end(), ",");
    keywords["port"] = absl::StrJoin(ports.begin() + next, ports.end(), ",");
    return true;
  }
  return false;
}

PGconn* open_connection(const SourceConfig& config, Keywords keywords) {
  std::vector<const char*> names;
  std::vector<const char*> values;
  for (const auto& [name, value] : keywords) {
    names.push_back(name.c_str());
    values.push_back(value.c_str());
  }
  names.push_back(nullptr);
  PGconn* connection = PQconnectdbParams(names.data(), values.data(), 0);
  if (PQstatus(connection) == CONNECTION_OK) return connection;
  const std::string reason = PQerrorMessage(connection);
  // libpq gives no SQLSTATE for a failure to connect.
  const bool rejected = reason.find("authentication failed") != std::string::npos;
  const bool concerns_tls = absl::StrContains(reason, "SSL") || absl::StrContains(reason, "certificate");
  const bool advises = concerns_tls && !parse_url(config.url).options.contains("sslmode");
  const SqlError error = source_unreachable(config.name, fmt::format("{}{}", reason, advises ? kTlsAdvice : ""));
  const bool has_more_hosts = !rejected && drop_hosts_tried(connection, keywords);
  PQfinish(connection);
  if (has_more_hosts) return open_connection(config, std::move(keywords));
  if (rejected) throw PasswordRejected(error);
  throw SqlError(error);
}

}  // namespace

void check_postgres_options(const SourceUrl& url) {
  constexpr std::string_view kTlsModes[] = {"disable", "allow", "prefer", "require", "verify-ca", "verify-full"};
  const ConnectionOptions all(PQconninfoParse("", nullptr), PQconninfoFree);
  if (!all) throw std::bad_alloc();
  std::vector<std::string_view> names;
  for (const PQconninfoOption* option = all.get(); option->keyword != nullptr; ++option)
    names.emplace_back(option->keyword);
  check_url_options(url, names, kTlsModes);
}

PGconn* log_in_to_postgres(const SourceConfig& config, const std::optional<std::string>& password) {
  return open_connection(config, connection_keywords(config, password));
}

}  // namespace sluice
