#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/user.h"

namespace sluice {

struct BalancerConfig;          // catalog/balancer_config.h
struct ConsoleConfig;           // catalog/console_config.h
struct LoginConfig;             // catalog/login_config.h
struct Model;                   // catalog/model.h
struct PartitionedTableConfig;  // catalog/partition_config.h

// An entry of a source's `columns` key. Either part may be empty.
struct ColumnOverride {
  std::string type;
  std::string collation;
  bool operator==(const ColumnOverride&) const = default;
};

struct ManualColumnStatistics {
  std::optional<double> distinct;
  std::optional<double> nulls;     // a count of rows
  std::optional<std::string> min;  // in the text form of the column's type
  std::optional<std::string> max;
  bool operator==(const ManualColumnStatistics&) const = default;
};

// Figures that stand in for what the source reports.
struct ManualStatistics {
  std::optional<double> rows;
  std::map<std::string, ManualColumnStatistics> columns;
  bool operator==(const ManualStatistics&) const = default;
};

// An account at a source, which stands in for the one in its URL.
struct SourceCredential {
  std::string user = {};
  std::string password = {};
  std::string password_file = {};  // read at each connect
  bool operator==(const SourceCredential&) const = default;
};

struct SourceConfig {
  std::string name;
  std::string url;     // may hold a password: show it only through without_password()
  std::string folder;  // where a relative path in the URL starts
  std::string password_file;
  std::string capabilities_file;
  bool paused = false;
  bool writable = false;
  std::size_t max_connections = 16;
  std::size_t max_scan_connections = 4;
  std::size_t max_queued = 1000;
  std::chrono::milliseconds connect_timeout = std::chrono::seconds(10);
  std::chrono::milliseconds queue_timeout = std::chrono::minutes(1);
  std::chrono::milliseconds statement_timeout = std::chrono::hours(1);  // 0 is none
  std::chrono::milliseconds lock_timeout = std::chrono::seconds(30);    // 0 is none
  std::chrono::milliseconds idle_timeout = std::chrono::minutes(5);     // of a pooled connection; 0 is none
  std::map<std::string, std::string> schemas;                           // the source's name to Sluice's; empty is all
  std::map<std::string, ColumnOverride> columns;                        // by [schema.]table.column
  std::map<std::string, ManualStatistics> statistics;                   // by [schema.]table
  std::map<std::string, SourceCredential> credentials;  // by user or role; see catalog/source_credentials.h
  bool requires_credential = false;                     // the account in the URL serves only admins and views
  std::string trino_source;  // a Trino source that sees the same tables, and under which catalog
  std::string trino_catalog;

  bool operator==(const SourceConfig&) const = default;
};

struct ListenConfig {
  std::string host = "127.0.0.1";
  std::uint16_t port = 5433;  // 0 picks a free one
  std::size_t max_connections = 10000;
  std::chrono::milliseconds drain_timeout = std::chrono::seconds(30);
};

// The command log.
struct LogConfig {
  bool enabled = true;
  std::string file;  // commands.jsonl in the state folder unless given; empty when there is neither
  std::size_t max_file_bytes = std::size_t{64} << 20U;
  std::size_t max_files = 8;
  bool literals = true;
};

// Where rows go that do not fit in memory.
struct SpillConfig {
  std::vector<std::string> folders;  // none is the system's temporary folder
  std::size_t max_bytes = std::size_t{64} << 30U;
};

// Settings for the sessions that meet all of its conditions. An empty condition is met.
struct ServiceProfile {
  std::string name = {};
  std::vector<std::string> users = {};
  std::vector<std::string> applications = {};
  std::map<std::string, std::string> band = {};
  std::map<std::string, std::string> settings = {};
  std::vector<std::string> locked = {};
};

// Every path in it is absolute.
struct Config {
  std::string path;  // of the file; empty when it came from arguments
  ListenConfig listen;
  std::shared_ptr<const LoginConfig> logins;
  std::string state;             // a folder; empty keeps nothing between runs
  std::size_t memory_limit = 0;  // bytes for all statements together; 0 leaves it to the machine's size
  SpillConfig spill;
  LogConfig log;
  std::map<std::string, std::string> settings;  // as SET takes them; names in lower case, not checked here
  std::vector<std::string> locked;              // settings that sessions cannot change
  std::vector<ServiceProfile> profiles;
  std::map<std::string, std::string> hints;        // by fingerprint; not checked here
  std::shared_ptr<const Model> model;              // roles, grants, views and policies
  std::vector<std::shared_ptr<const User>> roles;  // those of the model's that cannot log in
  std::vector<std::shared_ptr<const User>> users;  // and those that can
  std::shared_ptr<const ConsoleConfig> console;
  std::shared_ptr<const BalancerConfig> balancer;
  std::vector<std::shared_ptr<const SourceConfig>> sources;
  std::vector<std::shared_ptr<const PartitionedTableConfig>> partitioned_tables;

  std::shared_ptr<const User> find_user(std::string_view name) const;  // null when there is none
  std::shared_ptr<const User> find_role(std::string_view name) const;  // the same, among users and roles
  // One who need not be among the users, with these roles besides any that they have there. Unknown roles are ignored.
  std::shared_ptr<const User> user_with(std::string_view name, std::span<const std::string> more_roles,
                                        bool admin) const;
};

// Throws F0000, naming the file and the place in it.
Config load_config(const std::string& path);

// From NAME=URL arguments, with the one admin user "sluice", and no state or log.
Config config_from_arguments(std::span<const std::string> sources, const std::string& password);

}  // namespace sluice
