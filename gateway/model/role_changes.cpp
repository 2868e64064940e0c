#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>

#include "catalog/grant_index.h"
#include "catalog/model_config.h"
#include "catalog/model_merge.h"
#include "core/codec.h"
#include "gateway/login/scram.h"
#include "gateway/model/changes.h"
#include "gateway/statements/setting_statements.h"

namespace sluice {
namespace {

void require_new_name(const std::string& name, const ModelEditor& editor) {
  if (const std::string problem = role_name_problem(name); !problem.empty())
    throw SqlError(SqlState::ReservedName, "{}", problem);
  if (editor.model().roles.contains(name))
    throw SqlError(SqlState::DuplicateObject, "role {} already exists", quoted(name));
}

RoleDefinition& stored_role(const std::string& name, ModelEditor& editor) {
  const auto found = editor.stored.roles.find(name);
  if (found != editor.stored.roles.end()) return found->second;
  if (is_builtin_role(name)) throw SqlError(SqlState::ReservedName, "role {} is built in", quoted(name));
  throw defined_in_file("role " + quoted(name));
}

// Wherever the model names a role, but for its own definition and holdings.
template <class AnyModel, class OnOwner, class OnSet>
void for_each_mention(AnyModel& model, const OnOwner& on_owner, const OnSet& on_set) {
  for (auto& [name, view] : model.views) on_owner(view.owner, "owner of view " + name.dotted());
  for (auto& [name, schema] : model.schemas) on_owner(schema.owner, "owner of schema " + name);
  for (auto& [name, server] : model.servers) on_owner(server.owner, "owner of server " + name);
  for (auto& [table, protection] : model.protections) {
    for (auto& [name, policy] : protection.policies)
      on_set(policy.roles, fmt::format("target of policy {} on table {}", name, table.dotted()));
    for (auto& [name, mask] : protection.masks) {
      for (auto* roles : {&mask.roles, &mask.except})
        on_set(*roles, fmt::format("named by the mask of {}.{}", table.dotted(), name));
    }
  }
}

// To nothing, it leaves the role's memberships.
void rename_member(const std::string& from, const std::string& to, Model& model) {
  auto own = model.holdings.extract(from);
  if (own && !to.empty()) model.holdings[to] = std::move(own.mapped());
  for (auto& entry : model.holdings) {
    if (entry.second.roles.erase(from) > 0 && !to.empty()) entry.second.roles.insert(to);
  }
  for (auto& source : model.credentials) {
    auto credential = source.second.extract(from);
    if (credential && !to.empty()) source.second[to] = std::move(credential.mapped());
  }
}

void add_member(const std::string& role, const std::string& member, ModelEditor& editor) {
  if (is_builtin_role(member)) throw SqlError(SqlState::ReservedName, "role {} is built in", quoted(member));
  const auto both = std::make_shared<const Model>(merged_model(editor.file(), editor.stored));
  if (make_user(both, role).is(member))
    throw SqlError(SqlState::InvalidGrantOperation, "role {} is a member of role {}", quoted(role), quoted(member));
  Holdings& holdings = editor.stored.holdings[member];
  holdings.left_roles.erase(role);
  holdings.roles.insert(role);
}

void remove_member(const std::string& role, const std::string& member, ModelEditor& editor) {
  Holdings& holdings = editor.stored.holdings[member];
  holdings.roles.erase(role);
  const auto in_file = editor.file().holdings.find(member);
  if (in_file != editor.file().holdings.end() && in_file->second.roles.contains(role)) holdings.left_roles.insert(role);
}

bool changes_attributes(const DefineRole& change) {
  return change.can_login || change.admin || change.bypasses_policies || change.connection_limit || change.valid_until;
}

void set_attributes(const DefineRole& change, RoleDefinition& role, const ModelEditor& editor) {
  role.can_login = change.can_login.value_or(role.can_login);
  role.admin = change.admin.value_or(role.admin);
  role.bypasses_policies = change.bypasses_policies.value_or(role.bypasses_policies);
  role.connection_limit = change.connection_limit.value_or(role.connection_limit);
  if (role.connection_limit < -1)
    throw SqlError(SqlState::InvalidParameterValue, "invalid connection limit: {}", role.connection_limit);
  if (change.valid_until)
    role.valid_until = to_text(value_from_text(*change.valid_until, types::TimestampTz, editor.request.evaluation()));
  if (!change.password) return;
  constexpr std::size_t kMd5Bytes = 35;
  if (change.password->starts_with("md5") && change.password->size() == kMd5Bytes) throw unsupported("an MD5 password");
  role.password = change.password->empty() ? "" : scram_verifier_text(*change.password);
  role.password_file.clear();
}

void require_not_self(const std::string& name, std::string_view verb, const ModelEditor& editor) {
  if (name != editor.user().name && name != editor.request.connection().session_user) return;
  throw SqlError(SqlState::ObjectInUse, "current user cannot be {}", verb);
}

void drop_owned(const std::string& role, bool cascade, ModelEditor& editor) {
  Model& stored = editor.stored;
  std::set<RelationName> views;
  for (const auto& [name, view] : stored.views) {
    if (view.owner == role) views.insert(name);
  }
  editor.drop_relations(views, cascade, "what " + role + " owns");
  for (const auto& [name, schema] : std::map(stored.schemas)) {
    if (schema.owner != role) continue;
    const auto& tables = editor.catalog().find_schema(name)->tables;
    const bool is_emptied = std::all_of(tables.begin(), tables.end(),
                                        [&](const auto& entry) { return views.contains(name_of(*entry.second)); });
    drop_schema(name, {ModelObject::Schema, {}, false, cascade || is_emptied}, editor);
  }
  stored.holdings[role].grants.clear();
  for (auto& source : stored.credentials) source.second.erase(role);
  for (auto& entry : stored.protections) {
    for (auto& policy : entry.second.policies) policy.second.roles.erase(role);
    std::erase_if(entry.second.policies, [](const auto& policy) { return policy.second.roles.empty(); });
    for (auto& mask : entry.second.masks) {
      mask.second.roles.erase(role);
      mask.second.except.erase(role);
    }
    std::erase_if(entry.second.masks, [](const auto& mask) { return mask.second.roles.empty(); });
  }
}

// Any user may set their own, and all are kept in one record.
void require_few_defaults(const std::map<std::string, std::string>& defaults) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 10U;
  constexpr std::size_t kMostSettings = 500;
  std::size_t bytes = 0;
  for (const auto& [name, value] : defaults) bytes += name.size() + value.size();
  if (bytes > kMostBytes || defaults.size() > kMostSettings)
    throw SqlError(SqlState::ProgramLimitExceeded, "a role can have at most {} settings, in 64 kB", kMostSettings);
}

}  // namespace

void apply(const DefineRole& change, ModelEditor& editor) {
  std::string name = change.name;
  if (change.verb == Verb::Create) {
    editor.require_admin("create a role");
    require_new_name(name, editor);
    rename_member(name, "", editor.stored);  // what a role of the file's left behind
    editor.stored.roles[name] = {};
  } else {
    const bool is_own_password =
        (name == kCurrentUser || name == editor.user().name) && !changes_attributes(change) && change.members.empty();
    if (!is_own_password) editor.require_admin("alter a role");
    name = editor.role(name);
  }
  if (changes_attributes(change) || change.password) set_attributes(change, stored_role(name, editor), editor);
  for (const std::string& role : editor.roles(change.joins)) add_member(role, name, editor);
  for (const std::string& member : editor.roles(change.members)) add_member(name, member, editor);
}

void apply(const SetRoleDefault& change, ModelEditor& editor) {
  if (change.role != kCurrentUser && change.role != editor.user().name) editor.require_admin("alter a role");
  const std::string role = editor.role(change.role, /*may_be_public=*/true);
  if (is_builtin_role(role)) throw SqlError(SqlState::ReservedName, "role {} is built in", quoted(role));
  std::map<std::string, std::string>& defaults = editor.stored.holdings[role].settings;
  if (change.setting.action == SetStatement::Action::ResetAll) return defaults.clear();

  const std::string& name = change.setting.name;
  const auto in_file = editor.file().holdings.find(role);
  if (in_file != editor.file().holdings.end() && in_file->second.settings.contains(name))
    throw defined_in_file(fmt::format("setting {} of role {}", name, quoted(role)));
  const Settings session = editor.request.settings();
  const std::optional<std::string> value = new_value(change.setting, session);
  if (!value) {
    defaults.erase(name);
    return;
  }
  session.with(name, *value);  // throws for a bad name or value
  defaults[name] = *value;
  require_few_defaults(defaults);
}

void apply(const RenameRole& change, ModelEditor& editor) {
  editor.require_admin("rename a role");
  const std::string from = editor.role(change.name);
  const std::string& to = change.new_name;
  require_not_self(from, "renamed", editor);
  require_new_name(to, editor);
  Model& stored = editor.stored;
  stored.roles[to] = stored_role(from, editor);
  stored.roles.erase(from);
  rename_member(to, "", stored);
  rename_member(from, to, stored);
  for_each_mention(
      stored, [&](std::string& owner, const std::string&) { owner = owner == from ? to : owner; },
      [&](std::set<std::string>& roles, const std::string&) {
        if (roles.erase(from) > 0) roles.insert(to);
      });
}

void drop_role(const std::string& name, const DropObjects& change, ModelEditor& editor) {
  editor.require_admin("drop a role");
  if (change.if_exists && !editor.model().roles.contains(name))
    return editor.notice(fmt::format("role {} does not exist, skipping", quoted(name)));
  const std::string role = editor.role(name);
  require_not_self(role, "dropped", editor);
  stored_role(role, editor);

  const Model& model = editor.model();
  std::set<std::string> uses;
  for_each_mention(
      model,
      [&](const std::string& owner, const std::string& use) {
        if (owner == role) uses.insert(use);
      },
      [&](const std::set<std::string>& roles, const std::string& use) {
        if (roles.contains(role)) uses.insert(use);
      });
  for (const auto& [source, credentials] : model.credentials) {
    if (credentials.contains(role)) uses.insert("owner of a user mapping on server " + source);
  }
  for (const Grant& grant : editor.stored.holdings[role].grants)
    uses.insert(grant.on.name.empty() ? "privileges for schema " + grant.on.schema
                                      : "privileges for table " + grant.on.dotted());
  if (!uses.empty()) {
    throw SqlError(SqlState::DependentObjectsStillExist, "role {} cannot be dropped because some objects depend on it",
                   quoted(role))
        .with_detail(absl::StrJoin(uses, "\n"))
        .with_hint("REASSIGN OWNED and DROP OWNED remove these.");
  }
  editor.stored.roles.erase(role);
  rename_member(role, "", editor.stored);
}

void apply(const GiveUpOwned& change, ModelEditor& editor) {
  editor.require_admin("drop or reassign what a role owns");
  for (const std::string& role : editor.roles(change.roles)) {
    if (change.heir.empty()) {
      if (editor.file().roles.contains(role)) throw defined_in_file("role " + quoted(role));
      drop_owned(role, change.cascade, editor);
      continue;
    }
    const std::string heir = editor.owner(change.heir);
    for_each_mention(
        editor.stored, [&](std::string& owner, const std::string&) { owner = owner == role ? heir : owner; },
        [](std::set<std::string>&, const std::string&) {});
  }
}

void apply(const ChangeMembers& change, ModelEditor& editor) {
  editor.require_admin("grant or revoke a role");
  for (const std::string& role : editor.roles(change.roles)) {
    for (const std::string& member : editor.roles(change.members))
      change.grants ? add_member(role, member, editor) : remove_member(role, member, editor);
  }
}

}  // namespace sluice
