
#include <algorithm>
#include <set>
#include <utility>

#include "catalog/grant_index.h"
#include "core/text/ascii.h"
#include "sql/parsing/lexer.h"
#include "sql/parsing/model_reader.h"

namespace sluice {
namespace {

using pg::Node;
using pg::Nodes;

void read_role_flag(std::string_view name, bool value, DefineRole& role) {
  if (name == "canlogin") {
    role.can_login = value;
  } else if (name == "superuser") {
    role.admin = value;
  } else if (name == "bypassrls") {
    role.bypasses_policies = value;
  } else if (name == "inherit") {
    if (!value) throw unsupported("NOINHERIT");
  } else if (value) {
    throw unsupported(name == "isreplication" ? "REPLICATION" : ascii_upper(name));
  }
}

DefineRole read_role(Verb verb, std::string name, Nodes options) {
  DefineRole role{verb, std::move(name)};
  std::set<std::string_view> seen;
  for (const Node* node : options) {
    const std::string_view option = node->def_elem->defname;
    const Node* value = node->def_elem->arg;
    if (!seen.insert(option).second)
      throw SqlError(SqlState::SyntaxError, "conflicting or redundant options").at(node->def_elem->location);
    if (option == "password") {
      role.password = value != nullptr ? value->string->sval : "";
    } else if (option == "validUntil") {
      role.valid_until = value->string->sval;
    } else if (option == "connectionlimit") {
      role.connection_limit = value->integer->ival;
    } else if (option == "addroleto") {
      role.joins = roles_named(pg::items_of(*value));
    } else if (option == "rolemembers") {
      role.members = roles_named(pg::items_of(*value));
    } else if (option == "adminmembers") {
      throw unsupported("ADMIN in CREATE ROLE");
    } else if (option != "sysid") {
      read_role_flag(option, value->boolean->boolval != 0, role);
    }
  }
  return role;
}

ModelStatement read_create_role(const PgQuery__CreateRoleStmt& node) {
  DefineRole role = read_role(Verb::Create, node.role, {node.options, node.n_options});
  if (!role.can_login) role.can_login = node.stmt_type == PG_QUERY__ROLE_STMT_TYPE__ROLESTMT_USER;
  return model_statement("CREATE ROLE", std::move(role));
}

ModelStatement read_alter_role(const PgQuery__AlterRoleStmt& node) {
  DefineRole role = read_role(Verb::Alter, role_named(*node.role), {node.options, node.n_options});
  // ALTER GROUP ... DROP USER
  if (node.action < 0) return model_statement("ALTER ROLE", ChangeMembers{false, {role.name}, role.members});
  return model_statement("ALTER ROLE", std::move(role));
}

ModelStatement read_drop_role(const PgQuery__DropRoleStmt& node) {
  DropObjects drop{ModelObject::Role, {}, node.missing_ok != 0};
  for (const std::string& name : roles_named({node.roles, node.n_roles})) drop.names.push_back({"", "", name});
  return model_statement("DROP ROLE", std::move(drop));
}

ModelStatement read_members(const PgQuery__GrantRoleStmt& node) {
  if (node.admin_opt != 0) throw unsupported("ADMIN OPTION");
  ChangeMembers change{node.is_grant != 0, {}, roles_named({node.grantee_roles, node.n_grantee_roles})};
  for (const Node* role : Nodes(node.granted_roles, node.n_granted_roles)) {
    if (role->access_priv->n_cols > 0)
      throw SqlError(SqlState::InvalidGrantOperation, "column names cannot be included in GRANT/REVOKE ROLE");
    change.roles.emplace_back(role->access_priv->priv_name);
  }
  return model_statement(change.grants ? "GRANT ROLE" : "REVOKE ROLE", std::move(change));
}

// REFERENCES and TRIGGER allow nothing that Sluice does, and are left out.
std::vector<ChangeRights::Item> read_rights(Nodes privileges, bool of_schemas) {
  std::vector<ChangeRights::Item> items;
  const auto add = [&](std::string_view name, const std::vector<std::string>& columns) {
    const std::size_t before = items.size();
    for (const Right right : kAllRights) {
      const bool fits = (right >= Right::Create) == of_schemas && (columns.empty() || right <= Right::Update);
      if (fits && (name.empty() || name == name_of(right))) items.push_back({right, columns});
    }
    if (items.size() > before || (!of_schemas && (name == "references" || name == "trigger"))) return;
    const char* part = columns.empty() ? "relation" : "column";
    throw SqlError(SqlState::InvalidGrantOperation, "invalid privilege type {} for {}", ascii_upper(name),
                   of_schemas ? "schema" : part);
  };
  if (privileges.empty()) add("", {});
  for (const Node* node : privileges)
    add(node->access_priv->priv_name, pg::names_of({node->access_priv->cols, node->access_priv->n_cols}));
  return items;
}

bool grants_what_all_have(const PgQuery__GrantStmt& node) {
  const Nodes privileges(node.privileges, node.n_privileges);
  if (node.objtype == PG_QUERY__OBJECT_TYPE__OBJECT_DATABASE) {
    return !privileges.empty() && std::ranges::none_of(privileges, [](const Node* privilege) {
      return std::string_view(privilege->access_priv->priv_name) == "create";
    });
  }
  return node.objtype == PG_QUERY__OBJECT_TYPE__OBJECT_FOREIGN_SERVER;
}

ModelStatement read_grant(const PgQuery__GrantStmt& node) {
  using Target = ChangeRights::Target;
  const std::string tag = node.is_grant != 0 ? "GRANT" : "REVOKE";
  if (node.grant_option != 0) throw unsupported("GRANT OPTION");
  if (node.is_grant != 0 && grants_what_all_have(node))
    return model_statement(tag, AlreadySo{"this needs no grant: rights are on schemas, tables and columns"});
  const bool of_schemas = node.objtype == PG_QUERY__OBJECT_TYPE__OBJECT_SCHEMA;
  if (!of_schemas && node.objtype != PG_QUERY__OBJECT_TYPE__OBJECT_TABLE)
    throw unsupported(tag + " on anything but schemas, tables and columns");
  ChangeRights change{node.is_grant != 0,
                      of_schemas ? Target::Schemas : Target::Tables,
                      {},
                      read_rights({node.privileges, node.n_privileges}, of_schemas),
                      roles_named({node.grantees, node.n_grantees})};
  if (node.targtype == PG_QUERY__GRANT_TARGET_TYPE__ACL_TARGET_ALL_IN_SCHEMA) change.target = Target::TablesOfSchemas;
  for (const Node* object : Nodes(node.objects, node.n_objects)) {
    change.objects.push_back(change.target == Target::Tables ? pg::table_name(*object->range_var)
                                                             : TableName{"", "", object->string->sval});
  }
  return model_statement(tag, std::move(change));
}

ModelStatement read_default_rights(const PgQuery__AlterDefaultPrivilegesStmt& node) {
  const PgQuery__GrantStmt& grant = *node.action;
  if (node.n_options != 1 || std::string_view(node.options[0]->def_elem->defname) != "schemas" ||
      grant.objtype != PG_QUERY__OBJECT_TYPE__OBJECT_TABLE) {
    throw unsupported("ALTER DEFAULT PRIVILEGES other than IN SCHEMA ... ON TABLES");
  }
  ChangeRights change = std::get<ChangeRights>(read_grant(grant).change->body);
  change.target = ChangeRights::Target::FutureTables;
  for (const std::string& schema : pg::names_of(pg::items_of(*node.options[0]->def_elem->arg)))
    change.objects.push_back({"", "", schema});
  return model_statement("ALTER DEFAULT PRIVILEGES", std::move(change));
}

// What the brackets after USING or CHECK hold. Both words are reserved.
std::optional<SqlText> clause_text(WrittenStatement written, std::string_view word) {
  Lexer lexer(written.text);
  for (Token previous, token = lexer.next_code(); token.kind != TokenKind::End; token = lexer.next_code()) {
    if (token.is("(")) {
      const std::size_t end = lexer.skip_brackets().offset;
      if (previous.is(word)) {
        return SqlText{std::string(written.text.substr(token.end(), end - token.end())),
                       static_cast<int>(written.offset + token.end())};
      }
    }
    previous = token;
  }
  return std::nullopt;
}

ModelStatement read_create_policy(const PgQuery__CreatePolicyStmt& node, WrittenStatement written) {
  DefinePolicy policy{.verb = Verb::Create,
                      .name = node.policy_name,
                      .table = pg::table_name(*node.table),
                      .restrictive = node.permissive == 0,
                      .roles = roles_named({node.roles, node.n_roles}),
                      .condition = clause_text(written, "using"),
                      .check = clause_text(written, "check")};
  for (const Right right : kTableRights) {
    if (name_of(right) == node.cmd_name) policy.command = right;
  }
  return model_statement("CREATE POLICY", std::move(policy));
}

ModelStatement read_alter_policy(const PgQuery__AlterPolicyStmt& node, WrittenStatement written) {
  return model_statement("ALTER POLICY", DefinePolicy{.verb = Verb::Alter,
                                                      .name = node.policy_name,
                                                      .table = pg::table_name(*node.table),
                                                      .roles = roles_named({node.roles, node.n_roles}),
                                                      .condition = clause_text(written, "using"),
                                                      .check = clause_text(written, "check")});
}

std::optional<ModelStatement> read_drop_policy(const PgQuery__DropStmt& node) {
  if (node.remove_type != PG_QUERY__OBJECT_TYPE__OBJECT_POLICY) return std::nullopt;
  std::vector<std::string> parts = pg::names_of(pg::items_of(*node.objects[0]));
  const std::string name = parts.back();
  parts.pop_back();
  return model_statement("DROP POLICY", DefinePolicy{Verb::Drop, name, qualified_name(parts), node.missing_ok != 0});
}

std::optional<ModelStatement> read_rename(const PgQuery__RenameStmt& node) {
  if (node.rename_type == PG_QUERY__OBJECT_TYPE__OBJECT_ROLE)
    return model_statement("ALTER ROLE", RenameRole{node.subname, node.newname});
  if (node.rename_type != PG_QUERY__OBJECT_TYPE__OBJECT_POLICY) return std::nullopt;
  return model_statement("ALTER POLICY", DefinePolicy{.verb = Verb::Alter,
                                                      .name = node.subname,
                                                      .table = pg::table_name(*node.relation),
                                                      .new_name = node.newname});
}

}  // namespace

std::optional<ModelStatement> read_access_statement(const Node& node, WrittenStatement written) {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_CREATE_ROLE_STMT: return read_create_role(*node.create_role_stmt);
    case PG_QUERY__NODE__NODE_ALTER_ROLE_STMT: return read_alter_role(*node.alter_role_stmt);
    case PG_QUERY__NODE__NODE_DROP_ROLE_STMT: return read_drop_role(*node.drop_role_stmt);
    case PG_QUERY__NODE__NODE_GRANT_ROLE_STMT: return read_members(*node.grant_role_stmt);
    case PG_QUERY__NODE__NODE_GRANT_STMT: return read_grant(*node.grant_stmt);
    case PG_QUERY__NODE__NODE_ALTER_DEFAULT_PRIVILEGES_STMT:
      return read_default_rights(*node.alter_default_privileges_stmt);
    case PG_QUERY__NODE__NODE_CREATE_POLICY_STMT: return read_create_policy(*node.create_policy_stmt, written);
    case PG_QUERY__NODE__NODE_ALTER_POLICY_STMT: return read_alter_policy(*node.alter_policy_stmt, written);
    case PG_QUERY__NODE__NODE_DROP_STMT: return read_drop_policy(*node.drop_stmt);
    case PG_QUERY__NODE__NODE_RENAME_STMT: return read_rename(*node.rename_stmt);
    case PG_QUERY__NODE__NODE_DROP_OWNED_STMT: {
      const auto& drop = *node.drop_owned_stmt;
      return model_statement("DROP OWNED", GiveUpOwned{roles_named({drop.roles, drop.n_roles}), "",
                                                       drop.behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE});
    }
    case PG_QUERY__NODE__NODE_REASSIGN_OWNED_STMT: {
      const auto& move = *node.reassign_owned_stmt;
      return model_statement("REASSIGN OWNED",
                             GiveUpOwned{roles_named({move.roles, move.n_roles}), role_named(*move.newrole)});
    }
    default: return std::nullopt;
  }
}

}  // namespace sluice
