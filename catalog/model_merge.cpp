#include "catalog/model_merge.h"

#include <algorithm>
#include <utility>

#include "catalog/grant_index.h"
#include "catalog/server_sources.h"
#include "core/error.h"

namespace sluice {
namespace {

void add_holdings(const Holdings& stored, Holdings& holdings) {
  std::erase_if(holdings.roles, [&](const std::string& role) { return stored.left_roles.contains(role); });
  std::erase_if(holdings.grants, [&](const Grant& grant) { return stored.exceptions.contains(grant); });
  std::erase_if(holdings.exceptions, [&](const Grant& grant) { return stored.grants.contains(grant); });
  holdings.roles.insert(stored.roles.begin(), stored.roles.end());
  holdings.grants.insert(stored.grants.begin(), stored.grants.end());
  holdings.settings.insert(stored.settings.begin(), stored.settings.end());
  for (const Grant& grant : stored.exceptions) {
    if (grant.column.empty() && grant.on.name != kEveryName) holdings.exceptions.insert(grant);
  }
}

void add_schema(const SchemaDefinition& stored, SchemaDefinition& schema) {
  if (schema.owner.empty()) schema.owner = stored.owner;
  for (const Import& import : stored.imports) {
    if (std::find(schema.imports.begin(), schema.imports.end(), import) == schema.imports.end())
      schema.imports.push_back(import);
  }
}

template <class Map>
void erase_shared_keys(Map& map, const Map& other) {
  std::erase_if(map, [&](const auto& entry) { return other.contains(entry.first); });
}

template <class Map>
const typename Map::mapped_type* find_in(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found != map.end() ? &found->second : nullptr;
}

template <class Map>
void apply_changes(const Map& base, const Map& edited, Map& current) {
  const auto same = [](const auto* left, const auto* right) {
    return left != nullptr && right != nullptr ? *left == *right : left == right;
  };
  const auto apply = [&](const auto& key) {
    const auto* after = find_in(edited, key);
    if (same(find_in(base, key), after)) return;
    if (!same(find_in(base, key), find_in(current, key))) {
      throw SqlError(SqlState::SerializationFailure, "could not serialize access due to a concurrent definition")
          .with_hint("Run the transaction again.");
    }
    if (after != nullptr) {
      current[key] = *after;
    } else {
      current.erase(key);
    }
  };
  for (const auto& entry : edited) apply(entry.first);
  for (const auto& entry : base) {
    if (!edited.contains(entry.first)) apply(entry.first);
  }
}

}  // namespace

void set_model(Config& config, Model model) {
  for (const auto& [name, schema] : model.schemas) {
    if (!schema.owner.empty()) model.holdings[schema.owner].grants.insert({Right::Create, {name, ""}});
  }
  config.model = std::make_shared<const Model>(std::move(model));
  config.users.clear();
  config.roles.clear();
  for (const auto& [name, role] : config.model->roles)
    (role.can_login ? config.users : config.roles).push_back(std::make_shared<User>(make_user(config.model, name)));
  for (auto& source : config.sources) {
    const auto credentials = config.model->credentials.find(source->name);
    if (credentials == config.model->credentials.end() || config.model->servers.contains(source->name)) continue;
    auto changed = std::make_shared<SourceConfig>(*source);
    changed->credentials = credentials->second;
    source = std::move(changed);
  }
}

Model merged_model(const Model& file, const Model& stored) {
  Model model = file;
  model.roles.insert(stored.roles.begin(), stored.roles.end());
  for (const auto& [role, holdings] : stored.holdings) {
    if (role == kPublic || model.roles.contains(role)) add_holdings(holdings, model.holdings[role]);
  }
  for (auto& entry : model.holdings) {
    std::erase_if(entry.second.roles,
                  [&](const std::string& role) { return !model.roles.contains(role) && !is_builtin_role(role); });
  }
  for (const auto& [name, schema] : stored.schemas) add_schema(schema, model.schemas[name]);
  model.views.insert(stored.views.begin(), stored.views.end());
  for (const auto& [table, added] : stored.protections) {
    Protection& protection = model.protections[table];
    protection.row_security |= added.row_security;
    protection.policies.insert(added.policies.begin(), added.policies.end());
    protection.masks.insert(added.masks.begin(), added.masks.end());
  }
  for (const auto& [target, text] : stored.comments) model.comments[target] = text;
  model.servers = stored.servers;
  for (const auto& [source, credentials] : stored.credentials)
    model.credentials[source].insert(credentials.begin(), credentials.end());
  model.unlisted_sources.insert(stored.unlisted_sources.begin(), stored.unlisted_sources.end());
  return model;
}

Config with_stored_model(Config file, const Model& stored) {
  Model model = merged_model(*file.model, without_shadowed(stored, file));
  for (const auto& entry : model.servers)
    file.sources.push_back(std::make_shared<SourceConfig>(source_of_server(entry.first, model, file.path)));
  set_model(file, std::move(model));
  return file;
}

Model without_shadowed(Model stored, const Config& file) {
  const Model& model = *file.model;
  erase_shared_keys(stored.roles, model.roles);
  erase_shared_keys(stored.views, model.views);
  for (const auto& source : file.sources) {
    if (stored.servers.erase(source->name) == 0) continue;
    stored.credentials.erase(source->name);
    stored.unlisted_sources.erase(source->name);
  }
  for (const auto& [source, credentials] : model.credentials) {
    if (stored.credentials.contains(source)) erase_shared_keys(stored.credentials[source], credentials);
  }
  for (auto& [table, protection] : stored.protections) {
    const Protection* defined = find_in(model.protections, table);
    if (defined == nullptr) continue;
    erase_shared_keys(protection.policies, defined->policies);
    erase_shared_keys(protection.masks, defined->masks);
  }
  for (auto& [role, holdings] : stored.holdings) {
    if (const Holdings* defined = find_in(model.holdings, role))
      erase_shared_keys(holdings.settings, defined->settings);
  }
  std::erase_if(stored.protections, [](const auto& entry) { return entry.second == Protection(); });
  std::erase_if(stored.holdings, [](const auto& entry) { return entry.second == Holdings(); });
  std::erase_if(stored.credentials, [](const auto& entry) { return entry.second.empty(); });
  return stored;
}

Model rebased(const Model& base, const Model& edited, Model current) {
  apply_changes(base.roles, edited.roles, current.roles);
  apply_changes(base.holdings, edited.holdings, current.holdings);
  apply_changes(base.schemas, edited.schemas, current.schemas);
  apply_changes(base.views, edited.views, current.views);
  apply_changes(base.protections, edited.protections, current.protections);
  apply_changes(base.comments, edited.comments, current.comments);
  apply_changes(base.servers, edited.servers, current.servers);
  apply_changes(base.credentials, edited.credentials, current.credentials);
  if (edited.unlisted_sources != base.unlisted_sources) current.unlisted_sources = edited.unlisted_sources;
  return current;
}

}  // namespace sluice
