#include "catalog/config.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "catalog/balancer_config.h"
#include "catalog/config_node.h"
#include "catalog/console_config.h"
#include "catalog/grant_index.h"
#include "catalog/login_config.h"
#include "catalog/model_config.h"
#include "catalog/model_merge.h"
#include "catalog/partition_config.h"
#include "catalog/source_config.h"

namespace sluice {
namespace {

ListenConfig read_listen(const ConfigNode& node) {
  node.allow_keys({"host", "port", "max_connections", "drain_timeout"});
  ListenConfig listen;
  if (const auto host = node.find("host")) listen.host = host->text();
  if (const auto port = node.find("port")) listen.port = port->port();
  if (const auto most = node.find("max_connections")) listen.max_connections = most->limit(1);
  if (const auto timeout = node.find("drain_timeout")) listen.drain_timeout = timeout->duration();
  return listen;
}

LogConfig read_log(const ConfigNode& node) {
  node.allow_keys({"enabled", "file", "max_file_size", "max_files", "literals"});
  LogConfig log;
  if (const auto value = node.find("enabled")) log.enabled = value->flag();
  if (const auto value = node.find("file")) log.file = value->path();
  if (const auto value = node.find("max_file_size")) log.max_file_bytes = value->size();
  if (const auto value = node.find("max_files")) log.max_files = value->limit(1);
  if (const auto value = node.find("literals")) log.literals = value->flag();
  return log;
}

std::map<std::string, std::string> read_settings(const ConfigNode& owner) {
  std::map<std::string, std::string> settings;
  for (const ConfigNode& node : owner.members_of("settings"))
    settings[absl::AsciiStrToLower(node.key())] = node.scalar_text();
  return settings;
}

std::vector<std::string> read_texts(const ConfigNode& owner, std::string_view key) {
  std::vector<std::string> texts;
  for (const ConfigNode& node : owner.elements_of(key)) texts.push_back(node.text());
  return texts;
}

ServiceProfile read_profile(const ConfigNode& node, const Config& config) {
  node.allow_keys({"users", "applications", "band", "settings", "locked"});
  ServiceProfile profile{node.key(), read_texts(node, "users"), read_texts(node, "applications"),
                         {},         read_settings(node),       read_texts(node, "locked")};
  for (const ConfigNode& pair : node.members_of("band")) profile.band[pair.key()] = pair.scalar_text();
  for (const ConfigNode& user : node.elements_of("users")) {
    if (!config.find_user(user.text())) throw user.error(R"(is not defined under "users")");
  }
  if (profile.users.empty() && profile.applications.empty() && profile.band.empty()) {
    throw node.error(R"(needs one of the keys "users", "applications" and "band")");
  }
  return profile;
}

SpillConfig read_spill(const ConfigNode& node) {
  node.allow_keys({"folders", "max_size"});
  SpillConfig spill;
  for (const ConfigNode& folder : node.elements_of("folders")) spill.folders.push_back(folder.path());
  if (const auto size = node.find("max_size")) spill.max_bytes = size->size();
  return spill;
}

std::shared_ptr<const User> find_among(const std::vector<std::shared_ptr<const User>>& users, std::string_view name) {
  const auto found = std::find_if(users.begin(), users.end(), [&](const auto& user) { return user->name == name; });
  return found == users.end() ? nullptr : *found;
}

}  // namespace

std::shared_ptr<const User> Config::find_user(std::string_view name) const { return find_among(users, name); }

std::shared_ptr<const User> Config::find_role(std::string_view name) const {
  const std::shared_ptr<const User> user = find_user(name);
  return user ? user : find_among(roles, name);
}

std::shared_ptr<const User> Config::user_with(std::string_view name, std::span<const std::string> more_roles,
                                              bool admin) const {
  auto user = std::make_shared<User>(make_user(model, std::string(name), more_roles));
  if (admin) user->admin = user->bypasses_policies = user->allows_partial_results = true;
  return user;
}

Config load_config(const std::string& path) {
  const ConfigNode root = ConfigNode::load(path);
  root.allow_keys({"listen",  "tls",      "state",  "memory_limit",       "spill",   "log",      "settings",
                   "locked",  "profiles", "hints",  "partitioned_tables", "users",   "roles",    "sources",
                   "schemas", "views",    "tables", "comments",           "console", "balancer", "logins"});
  Config config;
  config.path = root.file();
  if (const auto node = root.find("listen")) config.listen = read_listen(*node);
  config.logins = std::make_shared<LoginConfig>(read_logins(root, config.listen));
  const auto state = root.find("state");
  config.state = state ? state->path() : root.folder() + "/sluice-state";
  if (const auto node = root.find("memory_limit")) config.memory_limit = node->size();
  if (const auto node = root.find("spill")) config.spill = read_spill(*node);
  if (const auto node = root.find("log")) config.log = read_log(*node);
  if (config.log.file.empty()) config.log.file = config.state + "/commands.jsonl";
  config.settings = read_settings(root);
  config.locked = read_texts(root, "locked");
  for (const ConfigNode& node : root.members_of("hints")) config.hints[node.key()] = node.text();

  if (const auto node = root.find("console")) config.console = std::make_shared<ConsoleConfig>(read_console(*node));
  if (const auto node = root.find("balancer")) config.balancer = std::make_shared<BalancerConfig>(read_balancer(*node));

  config.sources = read_sources(root.at("sources"));
  root.at("users");  // throws if it is missing
  set_model(config, read_model(root));
  check_references(root, *config.model);
  for (const ConfigNode& node : root.members_of("profiles")) config.profiles.push_back(read_profile(node, config));
  for (const ConfigNode& node : root.members_of("partitioned_tables")) {
    const auto& table =
        config.partitioned_tables.emplace_back(std::make_shared<PartitionedTableConfig>(read_partitioned_table(node)));
    node.reject_for(schema_name_problem(table->name.schema));
  }
  return config;
}

Config config_from_arguments(std::span<const std::string> sources, const std::string& password) {
  Config config;
  config.logins = std::make_shared<LoginConfig>();
  set_model(config, {.roles = {{"sluice", {.can_login = true, .admin = true, .password = password}}}});
  config.sources = sources_from_arguments(sources);
  return config;
}

}  // namespace sluice
