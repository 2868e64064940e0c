#include "catalog/model_json.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "catalog/grant_index.h"

namespace sluice {
namespace {

using Json = nlohmann::json;

std::string spelt(const std::string& name) {
  if (name.find_first_of(".\"(),") == std::string::npos && !name.starts_with(' ')) return name;
  return '"' + absl::StrReplaceAll(name, {{"\"", "\"\""}}) + '"';
}

std::string spelt(const RelationName& name, const std::string& column = {}) {
  std::string text = spelt(name.schema);
  for (const std::string* part : {&name.name, &column}) text += part->empty() ? "" : '.' + spelt(*part);
  return text;
}

// What has its default is left out.
void put(Json& object, std::string_view key, const std::string& text) {
  if (!text.empty()) object[std::string(key)] = json_text(text);
}

void put(Json& object, std::string_view key, bool flag) {
  if (flag) object[std::string(key)] = true;
}

void put(Json& object, std::string_view key, const std::set<std::string>& names) {
  for (const std::string& name : names) object[std::string(key)].push_back(json_text(name));
}

void put(Json& object, const LiteralStyle& style) {
  put(object, "time_zone", style.time_zone);
  put(object, "day_first", style.day_first);
}

void put(Json& object, const std::set<Grant>& grants) {
  const Grant* previous = nullptr;
  for (const Grant& grant : grants) {
    Json& list = object[std::string(name_of(grant.right))];
    const std::string column = json_text(spelt(grant.column));
    if (previous != nullptr && previous->right == grant.right && previous->on == grant.on &&
        !previous->column.empty()) {
      auto& text = list.back().get_ref<std::string&>();
      text.insert(text.size() - 1, ", " + column);
    } else if (grant.on.name.empty()) {
      list.push_back(json_text(grant.on.schema));
    } else {
      list.push_back(json_text(spelt(grant.on)) + (column.empty() ? "" : '(' + column + ')'));
    }
    previous = &grant;
  }
}

void put(Json& role, const Holdings& holdings) {
  put(role, "roles", holdings.roles);
  put(role, holdings.grants);
  Json except = Json::object();
  put(except, holdings.exceptions);
  put(except, "roles", holdings.left_roles);
  if (!except.empty()) role["except"] = except;
  for (const auto& [name, value] : holdings.settings) role["settings"][name] = json_text(value);
}

Json role_json(const RoleDefinition& role) {
  Json json = Json::object();
  put(json, "password_file", role.password_file);
  if (role.password_file.empty()) put(json, "password", role.password);
  put(json, "admin", role.admin);
  put(json, "bypass_policies", role.bypasses_policies);
  put(json, "partial_results", role.allows_partial_results);
  if (role.connection_limit >= 0) json["connection_limit"] = role.connection_limit;
  put(json, "valid_until", role.valid_until);
  return json;
}

Json schema_json(const SchemaDefinition& schema) {
  Json json = Json::object();
  put(json, "owner", schema.owner);
  for (const Import& import : schema.imports) {
    Json entry = {{"source", json_text(import.source)}, {"schema", json_text(import.schema)}};
    put(entry, "only", import.only);
    put(entry, "except", import.except);
    json["imports"].push_back(entry);
  }
  return json;
}

Json view_json(const ViewDefinition& view) {
  Json json = {{"sql", json_text(view.sql)}};
  put(json, "owner", view.owner);
  for (const ViewColumn& column : view.columns) {
    const Json name = json_text(column.name);
    json["columns"].push_back(column.from.empty() ? name : Json{{"name", name}, {"from", json_text(column.from)}});
  }
  put(json, "security_barrier", view.security_barrier);
  put(json, "security_invoker", view.security_invoker);
  put(json, "materialized", view.materialized);
  if (!view.populate) json["populate"] = false;
  if (view.refresh_interval.count() > 0) json["refresh_interval"] = fmt::format("{}s", view.refresh_interval.count());
  put(json, view.style);
  return json;
}

Json protection_json(const Protection& protection) {
  Json json = {{"row_security", protection.row_security}};
  for (const auto& [name, policy] : protection.policies) {
    Json& entry = json["policies"][name] = {{"to", Json::array()}};
    if (policy.command) entry["for"] = name_of(*policy.command);
    put(entry, "restrictive", policy.restrictive);
    put(entry, "to", policy.roles);
    put(entry, "using", policy.condition);
    put(entry, "check", policy.check);
    put(entry, policy.style);
  }
  for (const auto& [column, mask] : protection.masks) {
    Json& entry = json["masks"][column] = {{"to", Json::array()}};
    put(entry, "using", mask.expression);
    put(entry, "to", mask.roles);
    put(entry, "except", mask.except);
    put(entry, mask.style);
  }
  return json;
}

}  // namespace

std::string json_text(const std::string& text) { return absl::StrReplaceAll(text, {{"${", "$${"}}); }

Json credential_json(const SourceCredential& credential) {
  Json json = Json::object();
  put(json, "user", credential.user);
  put(json, "password", credential.password);
  put(json, "password_file", credential.password_file);
  return json;
}

Json model_json(const Model& model) {
  Json json = Json::object();
  for (const auto& [name, role] : model.roles) json[role.can_login ? "users" : "roles"][name] = role_json(role);
  for (const auto& [name, holdings] : model.holdings) {
    const auto role = model.roles.find(name);
    Json& entry = json[role != model.roles.end() && role->second.can_login ? "users" : "roles"][name];
    if (entry.is_null()) entry = Json::object();
    put(entry, holdings);
  }
  for (const auto& [name, schema] : model.schemas) json["schemas"][name] = schema_json(schema);
  for (const auto& [name, view] : model.views) json["views"][spelt(name)] = view_json(view);
  for (const auto& [name, protection] : model.protections) json["tables"][spelt(name)] = protection_json(protection);
  for (const auto& [target, text] : model.comments)
    json["comments"][spelt(target.relation, target.column)] = json_text(text);
  for (const auto& [source, credentials] : model.credentials) {
    for (const auto& [role, credential] : credentials)
      json["sources"][source]["credentials"][role] = credential_json(credential);
  }
  for (const std::string& source : model.unlisted_sources) json["sources"][source]["listed"] = false;
  return json;
}

std::string stored_model_json(const Model& model) {
  Json json = model_json(model);
  for (const auto& entry : model.holdings) {
    if (!model.roles.contains(entry.first)) json["defined_elsewhere"].push_back(json_text(entry.first));
  }
  for (const auto& [name, server] : model.servers) {
    Json& entry = json["servers"][name] = {
        {"wrapper", server.wrapper}, {"owner", json_text(server.owner)}, {"account", credential_json(server.account)}};
    for (const auto& [option, value] : server.options) entry["options"][option] = json_text(value);
  }
  return json.dump();
}

}  // namespace sluice
