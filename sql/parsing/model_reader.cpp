#include "sql/parsing/model_reader.h"

#include <algorithm>
#include <utility>

#include "catalog/server_sources.h"
#include "sql/parsing/statement_reader.h"

namespace sluice {
namespace {

using pg::Node;
using pg::Nodes;

struct ObjectSpelling {
  PgQuery__ObjectType type;
  ModelObject kind;
  std::string_view words;
};

constexpr ObjectSpelling kObjects[] = {
    {PG_QUERY__OBJECT_TYPE__OBJECT_TABLE, ModelObject::Table, "TABLE"},
    {PG_QUERY__OBJECT_TYPE__OBJECT_VIEW, ModelObject::View, "VIEW"},
    {PG_QUERY__OBJECT_TYPE__OBJECT_MATVIEW, ModelObject::MaterializedView, "MATERIALIZED VIEW"},
    {PG_QUERY__OBJECT_TYPE__OBJECT_FOREIGN_TABLE, ModelObject::ForeignTable, "FOREIGN TABLE"},
    {PG_QUERY__OBJECT_TYPE__OBJECT_COLUMN, ModelObject::Column, "COLUMN"},
    {PG_QUERY__OBJECT_TYPE__OBJECT_SCHEMA, ModelObject::Schema, "SCHEMA"},
    {PG_QUERY__OBJECT_TYPE__OBJECT_FOREIGN_SERVER, ModelObject::Server, "SERVER"},
};

const ObjectSpelling* find_object(PgQuery__ObjectType type) {
  const auto* found = std::ranges::find_if(kObjects, [&](const ObjectSpelling& object) { return object.type == type; });
  return found != std::end(kObjects) ? found : nullptr;
}

bool is_relation(const ObjectSpelling* object) { return object != nullptr && object->kind < ModelObject::Column; }

ModelStatement read_schema(const PgQuery__CreateSchemaStmt& node) {
  if (node.n_schema_elts > 0) throw unsupported("CREATE SCHEMA with statements in it");
  const std::string owner = node.authrole != nullptr ? role_named(*node.authrole) : std::string(kCurrentUser);
  return model_statement("CREATE SCHEMA", CreateSchema{node.schemaname, owner, node.if_not_exists != 0});
}

std::vector<std::string> parts_of(const Node& name) {
  if (name.node_case == PG_QUERY__NODE__NODE_STRING) return {name.string->sval};
  return pg::names_of(pg::items_of(name));
}

std::optional<ModelStatement> read_drop(const PgQuery__DropStmt& node) {
  const ObjectSpelling* object = find_object(node.remove_type);
  if (object == nullptr || object->kind == ModelObject::Table) return std::nullopt;
  DropObjects drop{object->kind, {}, node.missing_ok != 0, node.behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE};
  for (const Node* name : Nodes(node.objects, node.n_objects)) drop.names.push_back(qualified_name(parts_of(*name)));
  return model_statement(fmt::format("DROP {}", object->words), std::move(drop));
}

std::optional<ModelStatement> read_comment(const PgQuery__CommentStmt& node) {
  const ObjectSpelling* object = find_object(node.objtype);
  if (object == nullptr || object->kind == ModelObject::Server) return std::nullopt;
  std::vector<std::string> parts = parts_of(*node.object);
  std::string column;
  if (object->kind == ModelObject::Column) {
    if (parts.size() < 2) throw SqlError(SqlState::SyntaxError, "column name must be qualified");
    column = parts.back();
    parts.pop_back();
  }
  return model_statement("COMMENT", SetComment{object->kind, qualified_name(parts), column, node.comment});
}

ModelStatement altering(const ObjectSpelling& object, AlterRelation change) {
  return model_statement(fmt::format("ALTER {}", object.words), std::move(change));
}

std::optional<ModelStatement> read_alter_table(const PgQuery__AlterTableStmt& node) {
  const ObjectSpelling* object = find_object(node.objtype);
  if (!is_relation(object)) return std::nullopt;
  AlterRelation change{object->kind, pg::table_name(*node.relation), node.missing_ok != 0};
  for (const Node* item : Nodes(node.cmds, node.n_cmds)) {
    const PgQuery__AlterTableCmd& command = *item->alter_table_cmd;
    const auto add_options = [&](OptionChange::Action action) {
      for (OptionChange& option : read_changes(pg::items_of(*command.def), action))
        change.options.push_back(std::move(option));
    };
    switch (command.subtype) {
      case PG_QUERY__ALTER_TABLE_TYPE__AT_ChangeOwner: change.owner = role_named(*command.newowner); break;
      case PG_QUERY__ALTER_TABLE_TYPE__AT_SetRelOptions: add_options(OptionChange::Action::Set); break;
      case PG_QUERY__ALTER_TABLE_TYPE__AT_ResetRelOptions: add_options(OptionChange::Action::Drop); break;
      case PG_QUERY__ALTER_TABLE_TYPE__AT_EnableRowSecurity: change.row_security = true; break;
      case PG_QUERY__ALTER_TABLE_TYPE__AT_DisableRowSecurity: change.row_security = false; break;
      // No owner is exempt from a policy in the first place.
      case PG_QUERY__ALTER_TABLE_TYPE__AT_ForceRowSecurity:
      case PG_QUERY__ALTER_TABLE_TYPE__AT_NoForceRowSecurity: break;
      default: return std::nullopt;
    }
  }
  return altering(*object, std::move(change));
}

std::optional<ModelStatement> read_rename(const PgQuery__RenameStmt& node) {
  const bool of_column = node.rename_type == PG_QUERY__OBJECT_TYPE__OBJECT_COLUMN;
  const ObjectSpelling* object = find_object(of_column ? node.relation_type : node.rename_type);
  if (!is_relation(object)) return std::nullopt;
  return altering(*object, {object->kind, pg::table_name(*node.relation), node.missing_ok != 0, "", node.newname,
                            of_column ? node.subname : ""});
}

std::optional<ModelStatement> read_move(const PgQuery__AlterObjectSchemaStmt& node) {
  const ObjectSpelling* object = find_object(node.object_type);
  if (!is_relation(object)) return std::nullopt;
  return altering(*object, {object->kind, pg::table_name(*node.relation), node.missing_ok != 0, node.newschema});
}

std::optional<ModelStatement> read_owner(const PgQuery__AlterOwnerStmt& node) {
  const ObjectSpelling* object = find_object(node.object_type);
  if (object == nullptr || object->kind < ModelObject::Schema) return std::nullopt;
  return model_statement(fmt::format("ALTER {}", object->words),
                         ChangeOwner{object->kind, node.object->string->sval, role_named(*node.newowner)});
}

ModelStatement read_import(const PgQuery__ImportForeignSchemaStmt& node) {
  if (node.n_options > 0) throw unsupported("IMPORT FOREIGN SCHEMA with OPTIONS");
  ImportSchema change{{node.server_name, node.remote_schema}, node.local_schema};
  const bool is_only = node.list_type == PG_QUERY__IMPORT_FOREIGN_SCHEMA_TYPE__FDW_IMPORT_SCHEMA_LIMIT_TO;
  for (const Node* table : Nodes(node.table_list, node.n_table_list))
    (is_only ? change.import.only : change.import.except).insert(table->range_var->relname);
  return model_statement("IMPORT FOREIGN SCHEMA", std::move(change));
}

std::optional<ModelStatement> read_server_statement(const Node& node) {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_CREATE_FOREIGN_SERVER_STMT: {
      const auto& server = *node.create_foreign_server_stmt;
      return model_statement("CREATE SERVER",
                             DefineServer{server.servername, server.fdwname,
                                          read_changes({server.options, server.n_options}), server.if_not_exists != 0});
    }
    case PG_QUERY__NODE__NODE_ALTER_FOREIGN_SERVER_STMT: {
      const auto& server = *node.alter_foreign_server_stmt;
      return model_statement("ALTER SERVER",
                             DefineServer{server.servername, "", read_changes({server.options, server.n_options})});
    }
    case PG_QUERY__NODE__NODE_CREATE_USER_MAPPING_STMT: {
      const auto& map = *node.create_user_mapping_stmt;
      return model_statement("CREATE USER MAPPING",
                             DefineMapping{Verb::Create, role_named(*map.user), map.servername,
                                           read_changes({map.options, map.n_options}), map.if_not_exists != 0});
    }
    case PG_QUERY__NODE__NODE_ALTER_USER_MAPPING_STMT: {
      const auto& map = *node.alter_user_mapping_stmt;
      return model_statement("ALTER USER MAPPING", DefineMapping{Verb::Alter, role_named(*map.user), map.servername,
                                                                 read_changes({map.options, map.n_options})});
    }
    case PG_QUERY__NODE__NODE_DROP_USER_MAPPING_STMT: {
      const auto& map = *node.drop_user_mapping_stmt;
      return model_statement("DROP USER MAPPING",
                             DefineMapping{Verb::Drop, role_named(*map.user), map.servername, {}, map.missing_ok != 0});
    }
    case PG_QUERY__NODE__NODE_IMPORT_FOREIGN_SCHEMA_STMT: return read_import(*node.import_foreign_schema_stmt);
    case PG_QUERY__NODE__NODE_CREATE_EXTENSION_STMT: {
      const std::string_view name = node.create_extension_stmt->extname;
      if (!scheme_of_wrapper(name)) return std::nullopt;
      return model_statement("CREATE EXTENSION", AlreadySo{fmt::format("{} is built in", quoted(name))});
    }
    default: return std::nullopt;
  }
}

}  // namespace

std::string role_named(const PgQuery__RoleSpec& role) {
  switch (role.roletype) {
    case PG_QUERY__ROLE_SPEC_TYPE__ROLESPEC_CSTRING: return role.rolename;
    case PG_QUERY__ROLE_SPEC_TYPE__ROLESPEC_PUBLIC: return std::string(kPublic);
    case PG_QUERY__ROLE_SPEC_TYPE__ROLESPEC_SESSION_USER: return std::string(kSessionUser);
    default: return std::string(kCurrentUser);
  }
}

std::vector<std::string> roles_named(Nodes roles) {
  std::vector<std::string> names;
  for (const Node* role : roles) names.push_back(role_named(*role->role_spec));
  return names;
}

TableName qualified_name(std::vector<std::string> parts) {
  if (parts.size() > 3) throw pg::too_many_dotted_names(parts);
  parts.insert(parts.begin(), 3 - parts.size(), "");
  return {parts[0], parts[1], parts[2]};
}

std::optional<ModelStatement> read_model_statement(const Node& node, WrittenStatement written) {
  if (auto statement = read_access_statement(node, written)) return statement;
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_VIEW_STMT: return read_view(*node.view_stmt, written);
    case PG_QUERY__NODE__NODE_CREATE_TABLE_AS_STMT:
      if (node.create_table_as_stmt->objtype != PG_QUERY__OBJECT_TYPE__OBJECT_MATVIEW) return std::nullopt;
      return read_materialized_view(*node.create_table_as_stmt, written);
    case PG_QUERY__NODE__NODE_CREATE_SCHEMA_STMT: return read_schema(*node.create_schema_stmt);
    case PG_QUERY__NODE__NODE_DROP_STMT: return read_drop(*node.drop_stmt);
    case PG_QUERY__NODE__NODE_COMMENT_STMT: return read_comment(*node.comment_stmt);
    case PG_QUERY__NODE__NODE_ALTER_TABLE_STMT: return read_alter_table(*node.alter_table_stmt);
    case PG_QUERY__NODE__NODE_RENAME_STMT: return read_rename(*node.rename_stmt);
    case PG_QUERY__NODE__NODE_ALTER_OBJECT_SCHEMA_STMT: return read_move(*node.alter_object_schema_stmt);
    case PG_QUERY__NODE__NODE_ALTER_OWNER_STMT: return read_owner(*node.alter_owner_stmt);
    default: return read_server_statement(node);
  }
}

OptionChanges read_changes(Nodes nodes, OptionChange::Action unspecified) {
  OptionChanges changes;
  for (const StatementOption& option : read_options(nodes)) {
    const PgQuery__DefElem& element = *nodes[changes.size()]->def_elem;
    OptionChange change{unspecified, option.name, option.value.value_or("true")};
    if (element.arg != nullptr && element.arg->node_case == PG_QUERY__NODE__NODE_TYPE_NAME)
      change.value = pg::dotted(pg::names_of({element.arg->type_name->names, element.arg->type_name->n_names}));
    if (element.defaction == PG_QUERY__DEF_ELEM_ACTION__DEFELEM_SET) change.action = OptionChange::Action::Set;
    if (element.defaction == PG_QUERY__DEF_ELEM_ACTION__DEFELEM_DROP) change.action = OptionChange::Action::Drop;
    changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace sluice
