#include "catalog/model_config.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "catalog/config_node.h"
#include "catalog/grant_index.h"
#include "catalog/text_file.h"
#include "core/codec.h"
#include "core/text/ascii.h"
#include "core/text/identifier.h"
#include "core/text/utf8.h"
#include "core/time/time_zone.h"

namespace sluice {
namespace {

std::string length_problem(const std::string& name) {
  const bool fits = !name.empty() && name.size() <= kMaxNameBytes && is_valid_utf8(name);
  return fits ? "" : fmt::format("a name must be 1 to {} bytes of UTF-8", kMaxNameBytes);
}

// Takes a name from the front of `text`: one in double quotes, or all up to one of `stops`.
std::string take_name(std::string_view& text, std::string_view stops) {
  if (text.starts_with('"')) return take_quoted_identifier(text).value_or("");
  std::string name(text.substr(0, text.find_first_of(stops)));
  text.remove_prefix(name.size());
  return name;
}

bool take(std::string_view& text, char mark) {
  const bool found = text.starts_with(mark);
  if (found) text.remove_prefix(1);
  return found;
}

RelationName relation_of_key(const ConfigNode& node) {
  std::string_view rest = node.key();
  RelationName name{take_name(rest, ".")};
  if (take(rest, '.')) name.name = take_name(rest, "");
  if (name.schema.empty() || name.name.empty() || !rest.empty()) throw node.error("the key must be schema.name");
  return name;
}

void read_grant(const ConfigNode& node, Right right, std::set<Grant>& grants) {
  const std::string text = node.text();
  if (right == Right::Create || right == Right::Usage) {
    grants.insert({right, {text, ""}});
    return;
  }
  std::string_view rest = text;
  RelationName table{take_name(rest, ".")};
  if (take(rest, '.')) table.name = take_name(rest, "(");
  if (text == kEveryName) table.name = text;
  const auto malformed = [&] {
    return node.error(R"x(must be "schema.table", "schema.*", "*" or "schema.table(column, ...)")x");
  };
  if (table.schema.empty() || table.name.empty()) throw malformed();
  if (rest.empty()) {
    grants.insert({right, table});
    return;
  }
  const bool has_columns = right != Right::Delete && right != Right::Truncate;
  if (!has_columns || table.schema == kEveryName || table.name == kEveryName || !take(rest, '(')) throw malformed();
  do {
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    const std::string column = take_name(rest, ",)");
    if (column.empty()) throw malformed();
    grants.insert({right, table, column});
  } while (take(rest, ','));
  if (rest != ")") throw malformed();
}

std::set<Grant> read_grants(const ConfigNode& owner) {
  std::set<Grant> grants;
  for (const Right right : kAllRights) {
    for (const ConfigNode& node : owner.elements_of(name_of(right))) read_grant(node, right, grants);
  }
  return grants;
}

std::set<std::string> read_names(const ConfigNode& owner, std::string_view key, std::set<std::string> absent = {}) {
  if (!owner.find(key)) return absent;
  std::set<std::string> names;
  for (const ConfigNode& node : owner.elements_of(key)) names.insert(node.text());
  return names;
}

std::string read_text(const ConfigNode& owner, std::string_view key) {
  const auto node = owner.find(key);
  return node ? node->text() : "";
}

bool read_flag(const ConfigNode& owner, std::string_view key, bool absent = false) {
  const auto node = owner.find(key);
  return node ? node->flag() : absent;
}

// A string, or an array of lines.
std::string read_sql(const ConfigNode& node) {
  if (!node.is_array()) return node.text();
  std::string sql;
  for (const ConfigNode& line : node.elements()) sql += (sql.empty() ? "" : "\n") + line.text();
  return sql;
}

LiteralStyle read_style(const ConfigNode& node) {
  LiteralStyle style{read_text(node, "time_zone"), read_flag(node, "day_first")};
  if (!style.time_zone.empty() && TimeZone::find(style.time_zone) == nullptr)
    throw node.at("time_zone").error("is not a time zone");
  return style;
}

Holdings read_holdings(const ConfigNode& node) {
  Holdings holdings{read_names(node, "roles"), read_grants(node)};
  if (const auto except = node.find("except")) {
    except->allow_keys({"select", "insert", "update", "delete", "truncate", "create", "usage", "roles"});
    holdings.exceptions = read_grants(*except);
    holdings.left_roles = read_names(*except, "roles");
  }
  for (const ConfigNode& setting : node.members_of("settings"))
    holdings.settings[ascii_lower(setting.key())] = setting.scalar_text();
  return holdings;
}

void read_password(const ConfigNode& node, RoleDefinition& role) {
  const auto text = node.find("password");
  const auto file = node.find("password_file");
  if (text && file) throw node.error(R"(may have only one of the keys "password" and "password_file")");
  if (text) role.password = text->text();
  if (file) {
    role.password_file = file->path();
    try {
      role.password = read_secret(role.password_file);
    } catch (const SqlError& unreadable) {
      throw file->error(unreadable.what());
    }
  }
  if ((text || file) && role.password.empty()) throw node.error("the password is empty");
}

void read_role(const ConfigNode& node, bool can_login, Model& model) {
  node.allow_keys({"password", "password_file", "admin", "bypass_policies", "partial_results", "connection_limit",
                   "valid_until", "roles", "select", "insert", "update", "delete", "truncate", "create", "usage",
                   "except", "settings"});
  model.holdings[node.key()] = read_holdings(node);
  if (!can_login && node.key() == kPublic) return;
  node.reject_for(role_name_problem(node.key()));
  RoleDefinition role{can_login, read_flag(node, "admin"), read_flag(node, "bypass_policies"),
                      read_flag(node, "partial_results")};
  if (const auto limit = node.find("connection_limit"))
    role.connection_limit = static_cast<std::int32_t>(limit->integer(0, INT32_MAX));
  role.valid_until = read_text(node, "valid_until");
  try {
    if (!role.valid_until.empty()) value_from_text(role.valid_until, types::TimestampTz);
  } catch (const SqlError&) {
    throw node.at("valid_until").error(R"(must be a time, such as "2030-01-31 00:00+00")");
  }
  read_password(node, role);
  if (!model.roles.emplace(node.key(), std::move(role)).second) throw node.error("is both a user and a role");
}

SchemaDefinition read_schema(const ConfigNode& node) {
  node.reject_for(schema_name_problem(node.key()));
  node.allow_keys({"owner", "imports"});
  SchemaDefinition schema{read_text(node, "owner")};
  for (const ConfigNode& entry : node.elements_of("imports")) {
    entry.allow_keys({"source", "schema", "only", "except"});
    schema.imports.push_back(
        {entry.at("source").text(), entry.at("schema").text(), read_names(entry, "only"), read_names(entry, "except")});
  }
  return schema;
}

ViewColumn read_view_column(const ConfigNode& node) {
  if (!node.is_object()) return {node.text()};
  node.allow_keys({"name", "from"});
  return {node.at("name").text(), read_text(node, "from")};
}

void read_view(const ConfigNode& node, Model& model) {
  const RelationName name = relation_of_key(node);
  node.reject_for(schema_name_problem(name.schema));
  node.reject_for(length_problem(name.name));
  ViewDefinition& view = model.views[name];
  view.sql = read_sql(node.is_object() ? node.at("sql") : node);
  if (!node.is_object()) return;
  node.allow_keys({"sql", "owner", "columns", "comment", "security_barrier", "security_invoker", "materialized",
                   "populate", "refresh_interval", "time_zone", "day_first"});
  view.style = read_style(node);
  view.owner = read_text(node, "owner");
  for (const ConfigNode& column : node.elements_of("columns")) view.columns.push_back(read_view_column(column));
  view.security_barrier = read_flag(node, "security_barrier");
  view.security_invoker = read_flag(node, "security_invoker");
  view.materialized = read_flag(node, "materialized");
  view.populate = read_flag(node, "populate", /*absent=*/true);
  if (const auto interval = node.find("refresh_interval")) {
    if (!view.materialized) throw interval->error(R"(needs "materialized": true)");
    view.refresh_interval = std::chrono::ceil<std::chrono::seconds>(interval->duration());
  }
  if (view.materialized && view.security_invoker) throw node.error("a materialized view cannot be security_invoker");
  if (const auto comment = node.find("comment")) model.comments[{name}] = comment->text();
}

Policy read_policy(const ConfigNode& node) {
  node.allow_keys({"for", "to", "restrictive", "using", "check", "time_zone", "day_first"});
  Policy policy{.style = read_style(node)};
  if (const auto given = node.find("for")) {
    const std::string command = absl::AsciiStrToLower(given->text());
    for (const Right right : {Right::Select, Right::Insert, Right::Update, Right::Delete}) {
      if (name_of(right) == command) policy.command = right;
    }
    if (!policy.command && command != "all") throw given->error("must be all, select, insert, update or delete");
  }
  policy.restrictive = read_flag(node, "restrictive");
  policy.roles = read_names(node, "to", policy.roles);
  if (const auto condition = node.find("using")) policy.condition = read_sql(*condition);
  if (const auto check = node.find("check")) policy.check = read_sql(*check);
  return policy;
}

Mask read_mask(const ConfigNode& node) {
  Mask mask{read_sql(node.is_object() ? node.at("using") : node)};
  if (!node.is_object()) return mask;
  node.allow_keys({"using", "to", "except", "time_zone", "day_first"});
  mask.style = read_style(node);
  mask.roles = read_names(node, "to", mask.roles);
  mask.except = read_names(node, "except");
  return mask;
}

Protection read_protection(const ConfigNode& node) {
  node.allow_keys({"row_security", "policies", "masks"});
  Protection protection;
  for (const ConfigNode& policy : node.members_of("policies")) protection.policies[policy.key()] = read_policy(policy);
  for (const ConfigNode& mask : node.members_of("masks")) protection.masks[mask.key()] = read_mask(mask);
  protection.row_security = read_flag(node, "row_security", !protection.policies.empty());
  return protection;
}

CommentTarget comment_target(const ConfigNode& node) {
  std::string_view rest = node.key();
  CommentTarget target{{take_name(rest, ".")}};
  if (take(rest, '.')) target.relation.name = take_name(rest, ".");
  if (take(rest, '.')) target.column = take_name(rest, "");
  if (target.relation.schema.empty() || !rest.empty())
    throw node.error("the key must be schema, schema.table or schema.table.column");
  return target;
}

SourceCredential read_credential(const ConfigNode& node) {
  node.allow_keys({"user", "password", "password_file"});
  SourceCredential credential{read_text(node, "user"), read_text(node, "password")};
  if (const auto file = node.find("password_file")) credential.password_file = file->path();
  return credential;
}

void read_source_parts(const ConfigNode& node, Model& model) {
  for (const ConfigNode& entry : node.members_of("credentials"))
    model.credentials[node.key()][entry.key()] = read_credential(entry);
  if (!read_flag(node, "listed", /*absent=*/true)) model.unlisted_sources.insert(node.key());
}

}  // namespace

std::string schema_name_problem(const std::string& name) {
  const bool reserved = name == "sys" || name == "information_schema" || name == "pg_catalog" ||
                        name.starts_with("pg_temp") || name.starts_with("pg_toast");
  if (name == kEveryName) return "the name * stands for all schemas";
  return reserved ? fmt::format("the name {} belongs to a system schema", quoted(name)) : length_problem(name);
}

std::string role_name_problem(const std::string& name) {
  const bool reserved = name == kPublic || name == "none" || name.starts_with("pg_");
  return reserved ? fmt::format("role name {} is reserved", quoted(name)) : length_problem(name);
}

Model read_model(const ConfigNode& root) {
  Model model;
  for (const ConfigNode& node : root.members_of("roles")) read_role(node, /*can_login=*/false, model);
  for (const ConfigNode& node : root.members_of("users")) read_role(node, /*can_login=*/true, model);
  for (const ConfigNode& node : root.members_of("schemas")) model.schemas[node.key()] = read_schema(node);
  for (const ConfigNode& node : root.members_of("views")) read_view(node, model);
  for (const ConfigNode& node : root.members_of("tables"))
    model.protections[relation_of_key(node)] = read_protection(node);
  for (const ConfigNode& node : root.members_of("comments")) model.comments[comment_target(node)] = node.text();
  for (const ConfigNode& node : root.members_of("sources")) read_source_parts(node, model);
  return model;
}

Model read_stored_model(const ConfigNode& root) {
  Model model = read_model(root);
  for (const std::string& name : read_names(root, "defined_elsewhere")) model.roles.erase(name);
  for (const ConfigNode& node : root.members_of("servers")) {
    ServerDefinition& server = model.servers[node.key()];
    server = {node.at("wrapper").text(), node.at("owner").text(), {}, read_credential(node.at("account"))};
    for (const ConfigNode& option : node.members_of("options")) server.options[option.key()] = option.text();
  }
  return model;
}

void check_references(const ConfigNode& root, const Model& model) {
  enum Allowed { RolesOnly, AlsoPublic };
  const auto check_role = [&](const ConfigNode& node, const std::string& name, Allowed allowed) {
    if (model.roles.contains(name) || is_builtin_role(name) || (allowed == AlsoPublic && name == kPublic)) return;
    throw node.error(fmt::format(R"(role {} is not defined under "roles")", quoted(name)));
  };
  const auto check_list = [&](const ConfigNode& owner, std::string_view key, Allowed allowed) {
    if (!owner.is_object()) return;
    for (const ConfigNode& node : owner.elements_of(key)) check_role(node, node.text(), allowed);
  };
  for (const std::string_view key : {"users", "roles"}) {
    for (const ConfigNode& node : root.members_of(key)) check_list(node, "roles", RolesOnly);
  }
  for (const std::string_view key : {"schemas", "views"}) {
    for (const ConfigNode& node : root.members_of(key)) {
      if (node.is_object() && node.find("owner")) check_role(node.at("owner"), node.at("owner").text(), RolesOnly);
    }
  }
  for (const ConfigNode& table : root.members_of("tables")) {
    for (const std::string_view key : {"policies", "masks"}) {
      for (const ConfigNode& node : table.members_of(key)) {
        check_list(node, "to", AlsoPublic);
        check_list(node, "except", RolesOnly);
      }
    }
  }
  for (const ConfigNode& source : root.members_of("sources")) {
    for (const ConfigNode& node : source.members_of("credentials")) check_role(node, node.key(), AlsoPublic);
  }
  for (const ConfigNode& schema : root.members_of("schemas")) {
    for (const ConfigNode& entry : schema.elements_of("imports")) {
      if (!root.at("sources").find(entry.at("source").text()))
        throw entry.at("source").error(R"(is not defined under "sources")");
    }
  }
}

}  // namespace sluice
