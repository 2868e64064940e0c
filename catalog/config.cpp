#include "catalog/config.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <set>
#include <utility>

#include "catalog/balancer_config.h"
#include "catalog/config_node.h"
#include "catalog/console_config.h"
#include "catalog/grant_index.h"
#include "catalog/login_config.h"
#include "catalog/model_config.h"
#include "catalog/partition_config.h"
#include "catalog/source_url.h"
#include "catalog/type_spelling.h"
#include "core/collation.h"

namespace sluice {
namespace {

constexpr std::size_t kMaxCount = 1'000'000;

std::string url_problem(const std::string& url) {
  const std::string scheme = parse_url(url).scheme;
  const bool valid = !scheme.empty() && std::all_of(scheme.begin(), scheme.end(), absl::ascii_isalnum);
  return valid ? "" : "a URL must start with its kind, as in postgresql://host/database or sqlite:file.db";
}

void require_no(const std::string& problem, const ConfigNode& node) {
  if (!problem.empty()) throw node.error(problem);
}

std::map<std::string, std::string> read_schemas(const ConfigNode& node) {
  std::map<std::string, std::string> schemas;
  if (node.is_array()) {
    for (const ConfigNode& name : node.elements()) schemas[name.text()];
  } else {
    for (const ConfigNode& name : node.members())
      require_no(schema_name_problem(schemas[name.key()] = name.text()), name);
  }
  if (schemas.empty()) throw node.error("must name at least one schema");
  return schemas;
}

ColumnOverride read_column(const ConfigNode& node) {
  if (node.key().find('.') == std::string::npos)
    throw node.error("the key must be table.column or schema.table.column");
  node.allow_keys({"type", "collation"});
  ColumnOverride column;
  if (const auto type = node.find("type")) {
    column.type = type->text();
    if (!type_from_spelling(column.type))
      throw type->error(fmt::format("{} is not a type that a column can be given", quoted(column.type)));
  }
  if (const auto collation = node.find("collation")) {
    column.collation = collation->text();
    if (!find_collation(column.collation))
      throw collation->error(fmt::format("collation {} does not exist", quoted(column.collation)));
  }
  return column;
}

ManualStatistics read_statistics(const ConfigNode& node) {
  node.allow_keys({"rows", "columns"});
  ManualStatistics table;
  if (const auto rows = node.find("rows")) table.rows = rows->count();
  for (const ConfigNode& entry : node.members_of("columns")) {
    entry.allow_keys({"distinct", "nulls", "min", "max"});
    ManualColumnStatistics& column = table.columns[entry.key()];
    if (const auto value = entry.find("distinct")) column.distinct = value->count();
    if (const auto value = entry.find("nulls")) column.nulls = value->count();
    if (const auto value = entry.find("min")) column.min = value->scalar_text();
    if (const auto value = entry.find("max")) column.max = value->scalar_text();
  }
  return table;
}

void read_limits(const ConfigNode& node, SourceConfig& source) {
  if (const auto value = node.find("max_connections")) source.max_connections = value->integer(1, kMaxCount);
  if (const auto value = node.find("max_scan_connections")) source.max_scan_connections = value->integer(1, kMaxCount);
  if (const auto value = node.find("paused")) source.paused = value->flag();
  if (const auto value = node.find("max_queued")) source.max_queued = value->integer(0, kMaxCount);
  if (const auto value = node.find("connect_timeout")) {
    source.connect_timeout = value->duration();
    if (source.connect_timeout.count() == 0) throw value->error("must be more than 0");
  }
  if (const auto value = node.find("queue_timeout")) source.queue_timeout = value->duration();
  if (const auto value = node.find("statement_timeout")) source.statement_timeout = value->duration();
  if (const auto value = node.find("lock_timeout")) source.lock_timeout = value->duration();
  if (const auto value = node.find("idle_timeout")) source.idle_timeout = value->duration();
  source.max_scan_connections = std::min(source.max_scan_connections, source.max_connections);
}

ListenConfig read_listen(const ConfigNode& node) {
  node.allow_keys({"host", "port", "max_connections", "drain_timeout"});
  ListenConfig listen;
  if (const auto host = node.find("host")) listen.host = host->text();
  if (const auto port = node.find("port")) listen.port = port->integer(0, std::numeric_limits<std::uint16_t>::max());
  if (const auto most = node.find("max_connections")) listen.max_connections = most->integer(1, kMaxCount);
  if (const auto timeout = node.find("drain_timeout")) listen.drain_timeout = timeout->duration();
  return listen;
}

LogConfig read_log(const ConfigNode& node) {
  node.allow_keys({"enabled", "file", "max_file_size", "max_files", "literals"});
  LogConfig log;
  if (const auto value = node.find("enabled")) log.enabled = value->flag();
  if (const auto value = node.find("file")) log.file = value->path();
  if (const auto value = node.find("max_file_size")) log.max_file_bytes = value->size();
  if (const auto value = node.find("max_files")) log.max_files = value->integer(1, kMaxCount);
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

void check_trino_source(const ConfigNode& sources, const SourceConfig& source) {
  if (source.trino_source.empty()) return;
  const auto cluster = sources.find(source.trino_source);
  if (cluster && parse_url(cluster->at("url").url()).scheme.starts_with("trino")) return;
  throw sources.at(source.name).at("also_in_trino").at("source").error("must name a trino:// source");
}

std::shared_ptr<const User> find_among(const std::vector<std::shared_ptr<const User>>& users, std::string_view name) {
  const auto found = std::find_if(users.begin(), users.end(), [&](const auto& user) { return user->name == name; });
  return found == users.end() ? nullptr : *found;
}

}  // namespace

SourceConfig read_source(const ConfigNode& node) {
  require_no(schema_name_problem(node.key()), node);
  node.allow_keys({"url",           "password_file",     "capabilities",         "schemas",      "columns",
                   "statistics",    "max_connections",   "max_scan_connections", "max_queued",   "connect_timeout",
                   "queue_timeout", "statement_timeout", "lock_timeout",         "idle_timeout", "paused",
                   "writable",      "credentials",       "requires_credential",  "listed",       "also_in_trino"});
  SourceConfig source;
  source.name = node.key();
  source.url = node.at("url").url();
  require_no(url_problem(source.url), node.at("url"));
  source.folder = node.folder();
  if (const auto file = node.find("password_file")) source.password_file = file->path();
  if (const auto file = node.find("capabilities")) source.capabilities_file = file->path();
  if (const auto schemas = node.find("schemas")) source.schemas = read_schemas(*schemas);
  for (const ConfigNode& column : node.members_of("columns")) source.columns[column.key()] = read_column(column);
  for (const ConfigNode& table : node.members_of("statistics")) source.statistics[table.key()] = read_statistics(table);
  if (const auto value = node.find("writable")) source.writable = value->flag();
  if (const auto value = node.find("requires_credential")) source.requires_credential = value->flag();
  if (const auto trino = node.find("also_in_trino")) {
    trino->allow_keys({"source", "catalog"});
    source.trino_source = trino->at("source").text();
    source.trino_catalog = trino->at("catalog").text();
  }
  read_limits(node, source);
  return source;
}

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

  for (const ConfigNode& node : root.at("sources").members()) {
    config.sources.push_back(std::make_shared<SourceConfig>(read_source(node)));
  }
  for (const auto& source : config.sources) check_trino_source(root.at("sources"), *source);
  root.at("users");
  set_model(config, read_model(root));
  check_references(root, *config.model);
  for (const ConfigNode& node : root.members_of("profiles")) config.profiles.push_back(read_profile(node, config));
  for (const ConfigNode& node : root.members_of("partitioned_tables")) {
    const auto& table =
        config.partitioned_tables.emplace_back(std::make_shared<PartitionedTableConfig>(read_partitioned_table(node)));
    require_no(schema_name_problem(table->name.schema), node);
  }
  return config;
}

Config config_from_arguments(std::span<const std::string> sources, const std::string& password) {
  Config config;
  config.logins = std::make_shared<LoginConfig>();
  set_model(config, {.roles = {{"sluice", {.can_login = true, .admin = true, .password = password}}}});
  std::set<std::string> names;
  for (const std::string& argument : sources) {
    const auto fail_on = [&](const std::string& problem) {
      if (!problem.empty())
        throw SqlError(SqlState::ConfigFileError, "source {}: {}", config.sources.size() + 1, problem);
    };
    const std::size_t equals = argument.find('=');
    fail_on(equals < argument.find(':') ? "" : "must be written as NAME=URL");
    auto source = std::make_shared<SourceConfig>();
    source->name = argument.substr(0, equals);
    source->url = argument.substr(equals + 1);
    source->folder = std::filesystem::current_path();
    fail_on(schema_name_problem(source->name));
    fail_on(url_problem(source->url));
    fail_on(names.insert(source->name).second ? "" : fmt::format("the name {} is given twice", quoted(source->name)));
    config.sources.push_back(std::move(source));
  }
  return config;
}

}  // namespace sluice
