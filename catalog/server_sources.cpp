#include "catalog/server_sources.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <utility>

#include "catalog/config_node.h"
#include "catalog/model_config.h"
#include "catalog/model_json.h"
#include "catalog/source_config.h"
#include "catalog/source_url.h"
#include "core/scalar_text.h"

namespace sluice {
namespace {

using Json = nlohmann::json;
using Options = std::map<std::string, std::string>;

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// Removes the options of these names, and gives the value of one.
std::string take(Options& options, std::initializer_list<std::string_view> names) {
  std::string value;
  for (const std::string_view name : names) {
    if (auto entry = options.extract(std::string(name))) value = std::move(entry.mapped());
  }
  return value;
}

std::string take_address(Options& options, std::string_view scheme) {
  if (scheme == "sqlite" || scheme == "file")
    return absl::StrReplaceAll(take(options, {"database", "path"}), {{"%", "%25"}, {"?", "%3F"}});
  if (scheme == "odbc") return "DSN=" + take(options, {"dsn"});
  std::string host = take(options, {"host"});
  if (host.starts_with('/')) host = percent_encoded(host);
  if (host.find(':') != std::string::npos) host = '[' + host + ']';
  const std::string port = take(options, {"port"});
  std::string address = fmt::format("//{}{}{}/{}", host, port.empty() ? "" : ":", port,
                                    percent_encoded(take(options, {"dbname", "database", "catalog"})));
  char separator = '?';
  for (const std::string_view name : {"sslmode", "sslrootcert", "sslcert", "sslkey", "socket", "application_name"}) {
    if (const std::string value = take(options, {name}); !value.empty())
      address += fmt::format("{}{}={}", std::exchange(separator, '&'), name, percent_encoded(value));
  }
  return address;
}

std::string take_url(Options& options, const ServerDefinition& server) {
  if (options.contains("url")) return take(options, {"url"});
  const std::string_view scheme = scheme_of_wrapper(server.wrapper).value_or("");
  if (scheme.empty()) throw SqlError(SqlState::InvalidParameterValue, R"(option "url" is required)");
  return fmt::format("{}:{}", scheme, take_address(options, scheme));
}

void add_source_key(const std::string& name, const std::string& value, Json& source) {
  if (is_among(name, {"writable", "updatable", "paused"})) {
    const std::optional<bool> flag = parse_bool(value);
    if (!flag) throw SqlError(SqlState::SyntaxError, "{} requires a Boolean value", name);
    source[name == "updatable" ? "writable" : name] = *flag;
  } else if (is_among(name, {"schemas", "columns", "statistics", "also_in_trino"})) {
    source[name] = Json::parse(json_text(value), nullptr, false);
    if (source[name].is_discarded()) throw SqlError(SqlState::InvalidParameterValue, "option {} must be JSON", name);
  } else if (is_among(name,
                      {"capabilities", "password_file", "max_connections", "max_scan_connections", "max_queued",
                       "connect_timeout", "queue_timeout", "statement_timeout", "lock_timeout", "idle_timeout"})) {
    const bool is_seconds = name == "connect_timeout" && value.find_first_not_of("0123456789") == std::string::npos;
    source[name] = json_text(is_seconds ? value + 's' : value);
  } else if (!is_among(name, {"fetch_size", "batch_size", "use_remote_estimate", "async_capable", "fdw_startup_cost",
                              "fdw_tuple_cost", "extensions", "keep_connections"})) {
    // Those steer only how fast postgres_fdw is.
    throw SqlError(SqlState::InvalidOptionName, "invalid option {}", quoted(name));
  }
}

}  // namespace

std::optional<std::string_view> scheme_of_wrapper(std::string_view wrapper) {
  if (wrapper == "sluice") return "";
  if (wrapper.ends_with("_fdw")) wrapper.remove_suffix(4);
  if (wrapper == "postgres") return "postgresql";
  for (const std::string_view scheme : {"postgresql", "mysql", "mariadb", "sqlite", "file", "odbc", "trino"}) {
    if (wrapper == scheme) return scheme;
  }
  return std::nullopt;
}

Json server_json(const std::string& name, const Model& model) {
  const ServerDefinition& server = model.servers.at(name);
  const auto mapped = model.credentials.find(name);
  auto credentials = mapped != model.credentials.end() ? mapped->second : decltype(mapped->second)();

  // The source's own account reads the catalog: the server's, or else everybody's, or else that of its owner.
  Json source = Json::object();
  SourceCredential account = server.account;
  if (account.user.empty() && !credentials.empty()) {
    auto shared = credentials.extract(std::string(kPublic));
    if (!shared) source["requires_credential"] = true;
    if (!shared && credentials.contains(server.owner)) account = credentials[server.owner];
    if (shared) account = shared.mapped();
  }
  Options options = server.options;
  const std::string url = take_url(options, server);
  source["url"] = json_text(account == SourceCredential() ? url : with_account(url, account.user, account.password));
  if (!account.password_file.empty()) source["password_file"] = json_text(account.password_file);
  for (const auto& [role, credential] : credentials) source["credentials"][role] = credential_json(credential);
  for (const auto& [option, value] : options) add_source_key(option, value, source);
  return source;
}

SourceConfig source_of_server(const std::string& name, const Model& model, const std::string& config_path) {
  const Json document = {{"sources", {{name, server_json(name, model)}}}};
  const ConfigNode root = ConfigNode::from_text(document.dump(), config_path.empty() ? "server" : config_path);
  SourceConfig source = read_source(root.at("sources").at(name));
  source.credentials = read_model(root).credentials[name];
  return source;
}

}  // namespace sluice
