#include "catalog/grant_index.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/codec.h"
#include "core/hash.h"

namespace sluice {
namespace {

const std::string kEvery(kEveryName);

bool has_grant_within(const Holdings& holdings, const std::string& schema) {
  return std::any_of(std::begin(kAllRights), std::end(kAllRights), [&](Right right) {
    const auto first = holdings.grants.lower_bound({right, {schema, ""}});
    return first != holdings.grants.end() && first->right == right && first->on.schema == schema;
  });
}

const Holdings* holdings_of(const Model& model, const std::string& role) {
  static const Holdings reader{.grants = {{Right::Select, {kEvery, kEvery}}}};
  static const Holdings writer{.grants = {{Right::Insert, {kEvery, kEvery}},
                                          {Right::Update, {kEvery, kEvery}},
                                          {Right::Delete, {kEvery, kEvery}}}};
  if (role == kReadAllData) return &reader;
  if (role == kWriteAllData) return &writer;
  const auto found = model.holdings.find(role);
  return found != model.holdings.end() ? &found->second : nullptr;
}

// From its name, so that it stays when other roles come and go. Above the oids of tables, and within an int4.
Oid role_oid(std::string_view name) {
  constexpr Oid kFirst = 2'010'000'000;
  constexpr Oid kCount = 130'000'000;
  return kFirst + hash_bytes(name) % kCount;
}

void apply_definition(const RoleDefinition& definition, User& user) {
  user.password = definition.password;
  user.admin = definition.admin;
  user.can_login = definition.can_login;
  user.bypasses_policies = definition.admin || definition.bypasses_policies;
  user.allows_partial_results = definition.admin || definition.allows_partial_results;
  user.connection_limit = definition.connection_limit;
  if (!definition.valid_until.empty())
    user.valid_until = value_from_text(definition.valid_until, types::TimestampTz).as<std::int64_t>();
}

}  // namespace

std::string_view name_of(Right right) {
  constexpr std::string_view kNames[] = {"select", "insert", "update", "delete", "truncate", "create", "usage"};
  return kNames[static_cast<std::size_t>(right)];
}

bool is_builtin_role(std::string_view name) { return name == kReadAllData || name == kWriteAllData; }

bool pattern_covers(const Holdings& holdings, Right right, const RelationName& table) {
  const auto has = [&](const std::string& schema, const std::string& name) {
    return holdings.grants.contains({right, {schema, name}});
  };
  return (has(table.schema, kEvery) || has(kEvery, kEvery) || has(kEvery, table.name)) &&
         !holdings.exceptions.contains({right, table});
}

bool GrantIndex::on_table(Right right, const RelationName& table) const {
  const Grant wanted{right, table};
  return std::any_of(holdings_.begin(), holdings_.end(), [&](const Holdings* holdings) {
    return holdings->grants.contains(wanted) || pattern_covers(*holdings, right, table);
  });
}

bool GrantIndex::on_column(Right right, const RelationName& table, std::string_view column) const {
  const Grant wanted{right, table, std::string(column)};
  return std::any_of(holdings_.begin(), holdings_.end(),
                     [&](const Holdings* holdings) { return holdings->grants.contains(wanted); });
}

bool GrantIndex::on_some_column(Right right, const RelationName& table) const {
  return std::any_of(holdings_.begin(), holdings_.end(), [&](const Holdings* holdings) {
    const auto next = holdings->grants.upper_bound({right, table});
    return next != holdings->grants.end() && next->right == right && next->on == table;
  });
}

bool GrantIndex::on_schema(Right right, const std::string& schema) const {
  return std::any_of(holdings_.begin(), holdings_.end(), [&](const Holdings* holdings) {
    if (holdings->exceptions.contains({right, {schema, ""}})) return false;
    if (right == Right::Usage) return has_grant_within(*holdings, schema) || has_grant_within(*holdings, kEvery);
    return holdings->grants.contains({right, {schema, ""}}) || holdings->grants.contains({right, {kEvery, ""}});
  });
}

const std::shared_ptr<const User>& gateway_role() {
  static const auto role =
      std::make_shared<const User>(User{.admin = true, .can_login = false, .bypasses_policies = true});
  return role;
}

User make_user(const std::shared_ptr<const Model>& model, const std::string& name,
               std::span<const std::string> more_roles) {
  User user{role_oid(name), name};
  if (const auto own = model->roles.find(name); own != model->roles.end()) apply_definition(own->second, user);

  std::set<std::string> seen = {name};
  const auto join = [&](const std::string& role) {
    const auto definition = model->roles.find(role);
    const bool is_defined = definition != model->roles.end();
    if ((!is_defined && !is_builtin_role(role)) || !seen.insert(role).second) return;
    user.roles.push_back(role);
    user.allows_partial_results |= is_defined && definition->second.allows_partial_results;
  };
  std::vector<const Holdings*> all;
  const auto inherit = [&](const std::string& role) {
    const Holdings* holdings = holdings_of(*model, role);
    if (holdings == nullptr) return;
    all.push_back(holdings);
    std::for_each(holdings->roles.begin(), holdings->roles.end(), join);
  };
  inherit(name);
  std::for_each(more_roles.begin(), more_roles.end(), join);
  inherit(std::string(kPublic));
  // Each step may add roles, so the name is copied first.
  for (std::size_t next = 0; next < user.roles.size();) inherit(std::string(user.roles[next++]));
  user.grants = std::make_shared<GrantIndex>(model, std::move(all));
  return user;
}

}  // namespace sluice
