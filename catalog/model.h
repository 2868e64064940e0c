#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "catalog/config.h"
#include "catalog/user.h"

// What the configuration file and SQL statements can both define, as plain data.
namespace sluice {

inline constexpr std::string_view kPublic = "public";
inline constexpr std::string_view kEveryName = "*";

struct RelationName {
  std::string schema = {};
  std::string name = {};

  std::string dotted() const { return schema + '.' + name; }
  auto operator<=>(const RelationName&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Grant {
  Right right = Right::Select;
  RelationName on = {};     // either part may be kEveryName; a right on a schema has no table
  std::string column = {};  // empty for all

  auto operator<=>(const Grant&) const = default;  // NOLINT(modernize-use-nullptr)
};

// What a role holds. The configuration file and SQL may each give it some.
struct Holdings {
  std::set<std::string> roles = {};
  std::set<Grant> grants = {};
  // Taken out of its own grants: a table that a pattern covers, or the use of a schema in which it has rights.
  std::set<Grant> exceptions = {};
  std::set<std::string> left_roles = {};             // those that the file gives it and SQL has revoked
  std::map<std::string, std::string> settings = {};  // that its own sessions start with
  bool operator==(const Holdings&) const = default;
};

struct RoleDefinition {
  bool can_login = false;
  bool admin = false;
  bool bypasses_policies = false;
  bool allows_partial_results = false;
  std::int32_t connection_limit = -1;
  std::string valid_until = {};  // as a timestamptz is written
  std::string password = {};
  std::string password_file = {};  // where the password came from, if from a file
  bool operator==(const RoleDefinition&) const = default;
};

// The tables of a source's schema, shown in a schema of the gateway's.
struct Import {
  std::string source = {};
  std::string schema = {};          // as the source names it
  std::set<std::string> only = {};  // none is all
  std::set<std::string> except = {};
  bool operator==(const Import&) const = default;
};

struct SchemaDefinition {
  std::string owner = {};
  std::vector<Import> imports = {};
  bool operator==(const SchemaDefinition&) const = default;
};

// How the dates and times in stored SQL are read, whatever the settings of the session that uses it.
struct LiteralStyle {
  std::string time_zone = {};  // empty for UTC
  bool day_first = false;
  bool operator==(const LiteralStyle&) const = default;
};

struct ViewColumn {
  std::string name = {};
  std::string from = {};  // the name in the query's result; empty for the column in the same place
  bool operator==(const ViewColumn&) const = default;
};

struct ViewDefinition {
  std::string sql = {};
  std::string owner = {};  // empty for the gateway's own role, which may do anything
  std::vector<ViewColumn> columns = {};
  bool security_barrier = false;
  bool security_invoker = false;
  bool materialized = false;
  bool populate = true;                      // whether it is filled unasked when it has no rows
  std::chrono::seconds refresh_interval{0};  // 0 is never
  LiteralStyle style = {};
  bool operator==(const ViewDefinition&) const = default;
};

struct Policy {
  std::optional<Right> command = std::nullopt;  // nullopt for all
  bool restrictive = false;
  std::set<std::string> roles = {std::string(kPublic)};
  std::string condition = {};  // the SQL of USING and of WITH CHECK; either may be empty
  std::string check = {};
  LiteralStyle style = {};
  bool operator==(const Policy&) const = default;
};

// What some users see in place of a column.
struct Mask {
  std::string expression = {};
  std::set<std::string> roles = {std::string(kPublic)};
  std::set<std::string> except = {};
  LiteralStyle style = {};

  bool applies_to(const User& user) const;
  bool operator==(const Mask&) const = default;
};

struct Protection {
  bool row_security = false;
  std::map<std::string, Policy> policies = {};
  std::map<std::string, Mask> masks = {};  // by column

  bool filters_rows_of(const User& user) const { return row_security && !user.bypasses_policies; }
  bool hides_anything_from(const User& user) const;
  bool operator==(const Protection&) const = default;
};

// A source that CREATE SERVER made.
struct ServerDefinition {
  std::string wrapper = {};
  std::string owner = {};
  std::map<std::string, std::string> options = {};
  SourceCredential account = {};  // from its URL or options
  bool operator==(const ServerDefinition&) const = default;
};

// A schema, a table (with `name`), or one of its columns.
struct CommentTarget {
  RelationName relation = {};
  std::string column = {};

  auto operator<=>(const CommentTarget&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Model {
  std::map<std::string, RoleDefinition> roles = {};  // users too
  std::map<std::string, Holdings> holdings = {};     // by role, or kPublic
  std::map<std::string, SchemaDefinition> schemas = {};
  std::map<RelationName, ViewDefinition> views = {};
  std::map<RelationName, Protection> protections = {};
  std::map<CommentTarget, std::string> comments = {};
  std::map<std::string, ServerDefinition> servers = {};
  std::map<std::string, std::map<std::string, SourceCredential>> credentials = {};  // by source, then by role
  std::set<std::string> unlisted_sources = {};  // whose tables show only where they are imported
  bool operator==(const Model&) const = default;
};

}  // namespace sluice
