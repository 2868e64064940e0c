#include "catalog/source_config.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "catalog/config_node.h"
#include "catalog/model_config.h"
#include "catalog/source_url.h"
#include "catalog/type_spelling.h"
#include "core/collation.h"

namespace sluice {
namespace {

constexpr const char* kArgumentForm =
    "must be written as NAME=URL, as in shop=postgresql://host/database; a configuration file goes after --config";

std::string url_problem(const std::string& url) {
  const std::string scheme = parse_url(url).scheme;
  const bool valid = !scheme.empty() && std::all_of(scheme.begin(), scheme.end(), absl::ascii_isalnum);
  return valid ? "" : "a URL must start with its kind, as in postgresql://host/database or sqlite:file.db";
}

std::map<std::string, std::string> read_schemas(const ConfigNode& node) {
  std::map<std::string, std::string> schemas;
  if (node.is_array()) {
    for (const ConfigNode& name : node.elements()) schemas[name.text()];
  } else {
    for (const ConfigNode& name : node.members()) {
      name.reject_for(schema_name_problem(name.text()));
      schemas[name.key()] = name.text();
    }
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
  if (const auto value = node.find("max_connections")) source.max_connections = value->limit(1);
  if (const auto value = node.find("max_scan_connections")) source.max_scan_connections = value->limit(1);
  if (const auto value = node.find("paused")) source.paused = value->flag();
  if (const auto value = node.find("max_queued")) source.max_queued = value->limit(0);
  if (const auto value = node.find("connect_timeout")) source.connect_timeout = value->positive_duration();
  if (const auto value = node.find("queue_timeout")) source.queue_timeout = value->duration();
  if (const auto value = node.find("statement_timeout")) source.statement_timeout = value->duration();
  if (const auto value = node.find("lock_timeout")) source.lock_timeout = value->duration();
  if (const auto value = node.find("idle_timeout")) source.idle_timeout = value->duration();
  source.max_scan_connections = std::min(source.max_scan_connections, source.max_connections);
}

void check_trino_source(const ConfigNode& sources, const SourceConfig& source) {
  if (source.trino_source.empty()) return;
  const auto cluster = sources.find(source.trino_source);
  if (cluster && parse_url(cluster->at("url").url()).scheme.starts_with("trino")) return;
  throw sources.at(source.name).at("also_in_trino").at("source").error("must name a trino:// source");
}

}  // namespace

SourceConfig read_source(const ConfigNode& node) {
  node.reject_for(schema_name_problem(node.key()));
  if (!node.is_object()) throw node.error(R"(must be an object, such as {"url": "..."})");
  node.allow_keys({"url",           "password_file",     "capabilities",         "schemas",      "columns",
                   "statistics",    "max_connections",   "max_scan_connections", "max_queued",   "connect_timeout",
                   "queue_timeout", "statement_timeout", "lock_timeout",         "idle_timeout", "paused",
                   "writable",      "credentials",       "requires_credential",  "listed",       "also_in_trino"});
  SourceConfig source;
  source.name = node.key();
  source.url = node.at("url").url();
  node.at("url").reject_for(url_problem(source.url));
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

std::vector<std::shared_ptr<const SourceConfig>> read_sources(const ConfigNode& node) {
  std::vector<std::shared_ptr<const SourceConfig>> sources;
  for (const ConfigNode& member : node.members())
    sources.push_back(std::make_shared<SourceConfig>(read_source(member)));
  for (const auto& source : sources) check_trino_source(node, *source);
  return sources;
}

std::vector<std::shared_ptr<const SourceConfig>> sources_from_arguments(std::span<const std::string> arguments) {
  std::vector<std::shared_ptr<const SourceConfig>> sources;
  std::set<std::string> names;
  for (const std::string& argument : arguments) {
    const auto fail_on = [&](const std::string& problem) {
      if (!problem.empty()) throw SqlError(SqlState::ConfigFileError, "source {}: {}", sources.size() + 1, problem);
    };
    const std::size_t equals = argument.find('=');
    fail_on(equals < argument.find(':') ? "" : kArgumentForm);
    auto source = std::make_shared<SourceConfig>();
    source->name = argument.substr(0, equals);
    source->url = argument.substr(equals + 1);
    source->folder = std::filesystem::current_path();
    fail_on(schema_name_problem(source->name));
    fail_on(url_problem(source->url));
    fail_on(names.insert(source->name).second ? "" : fmt::format("the name {} is given twice", quoted(source->name)));
    sources.push_back(std::move(source));
  }
  return sources;
}

}  // namespace sluice
