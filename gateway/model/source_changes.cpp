#include <algorithm>
#include <utility>

#include "catalog/model_config.h"
#include "catalog/server_sources.h"
#include "catalog/source_url.h"
#include "catalog/view.h"
#include "connectors/model/model_catalog.h"
#include "gateway/model/changes.h"
#include "gateway/statements/relation_errors.h"

namespace sluice {
namespace {

using Action = OptionChange::Action;

bool has_source(const ModelEditor& editor, const std::string& name) {
  const auto& sources = editor.config().sources;
  return std::any_of(sources.begin(), sources.end(), [&](const auto& source) { return source->name == name; });
}

SqlError no_server(const std::string& name) {
  return {SqlState::UndefinedObject, "server {} does not exist", quoted(name)};
}

ServerDefinition& stored_server(const std::string& name, ModelEditor& editor) {
  const auto found = editor.stored.servers.find(name);
  if (found != editor.stored.servers.end()) return found->second;
  throw has_source(editor, name) ? defined_in_file("source " + quoted(name)) : no_server(name);
}

void require_schema_name(const std::string& name) {
  if (const std::string problem = schema_name_problem(name); !problem.empty())
    throw SqlError(SqlState::ReservedName, "{}", problem);
}

void check_action(const OptionChange& change, bool is_present) {
  if (change.action == Action::Add && is_present)
    throw SqlError(SqlState::DuplicateObject, "option {} provided more than once", quoted(change.name));
  if (change.action != Action::Add && !is_present)
    throw SqlError(SqlState::UndefinedObject, "option {} not found", quoted(change.name));
}

void set_password(SourceCredential& account, const std::string& password) {
  if (password.find_first_of("\r\n") != std::string::npos)
    throw SqlError(SqlState::InvalidParameterValue, "a source's password cannot hold a line break");
  account.password = password;
  account.password_file.clear();
}

// False for an option that is no part of an account.
bool change_account(const OptionChange& change, SourceCredential& account) {
  const std::string value = change.action == Action::Drop ? "" : change.value;
  if (change.name == "user" || change.name == "username") {
    check_action(change, !account.user.empty());
    account.user = value;
  } else if (change.name == "password") {
    check_action(change, !account.password.empty() || !account.password_file.empty());
    set_password(account, value);
  } else {
    return false;
  }
  return true;
}

void change_server(const OptionChange& change, ServerDefinition& server) {
  if (change_account(change, server.account)) return;
  check_action(change, server.options.contains(change.name));
  if (change.action == Action::Drop) {
    server.options.erase(change.name);
    return;
  }
  std::string& value = server.options[change.name] = change.value;
  if (change.name != "url") return;
  const SourceCredential account = account_of(value);
  if (account == SourceCredential()) return;
  if (!account.user.empty()) server.account.user = account.user;
  if (!account.password.empty()) set_password(server.account, account.password);
  value = with_account(value, "", "");
}

// Of a source, under any name.
std::set<RelationName> tables_from(const std::string& source, const Catalog& catalog) {
  std::set<RelationName> tables;
  for (const auto& schema : catalog.schemas()) {
    for (const auto& entry : schema->tables) {
      if (entry.second->source && entry.second->source->name == source) tables.insert(name_of(*entry.second));
    }
  }
  return tables;
}

// Whether a view, grant or policy names a schema that the source shows by itself, other than `except`.
bool is_used_as_listed(const std::string& source, const std::string& except, const ModelEditor& editor) {
  const auto is_listed = [&](const RelationName& name) {
    const Schema* schema = editor.catalog().find_schema(name.schema);
    return schema != nullptr && schema->source && schema->source->name == source && name.schema != except &&
           !editor.model().schemas.contains(name.schema);
  };
  std::vector<RelationName> named;
  for (const auto& entry : editor.model().views) {
    const auto& dependencies = editor.find_any(entry.first)->view->dependencies;
    named.insert(named.end(), dependencies.begin(), dependencies.end());
  }
  for (const auto& entry : editor.model().protections) named.push_back(entry.first);
  for (const auto& entry : editor.model().holdings) {
    for (const Grant& grant : entry.second.grants) named.push_back(grant.on);
  }
  return std::any_of(named.begin(), named.end(), is_listed);
}

// The tables that the import would bring, whatever it leaves out.
std::set<std::string> remote_tables(const Import& import, const ModelEditor& editor) {
  const std::string trial = "pg_temp_import";
  Model alone = editor.stored;
  alone.schemas[trial].imports = {{import.source, import.schema}};
  const std::shared_ptr<const Catalog> catalog = ModelEditor(editor.request, alone).changed_catalog();
  const Schema& schema = *catalog->find_schema(trial);
  if (!schema.load_error.empty()) throw SqlError(SqlState::SourceUnreachable, "{}", schema.load_error);
  std::set<std::string> names;
  for (const auto& entry : schema.tables) names.insert(entry.second->name);
  return names;
}

void forget_schema(const std::string& name, Model& model) {
  model.schemas.erase(name);
  model.comments.erase({{name}});
  for (auto& entry : model.holdings) {
    for (std::set<Grant>* grants : {&entry.second.grants, &entry.second.exceptions})
      std::erase_if(*grants, [&](const Grant& grant) { return grant.on.schema == name; });
  }
}

}  // namespace

void apply(const CreateSchema& change, ModelEditor& editor) {
  editor.require_admin("create a schema");
  const std::string owner = editor.owner(change.owner);
  const std::string name = change.name.empty() ? owner : change.name;
  require_schema_name(name);
  const Schema* old = editor.catalog().find_schema(name);
  // A server shows under its own name only until something is imported from it.
  const bool is_free =
      old == nullptr || (editor.stored.servers.contains(name) && !editor.model().schemas.contains(name));
  if (!is_free)
    return editor.skip_or_throw(change.if_not_exists,
                                {SqlState::DuplicateSchema, "schema {} already exists", quoted(name)});
  editor.stored.schemas[name] = {owner};
}

void apply(const ChangeOwner& change, ModelEditor& editor) {
  editor.require_admin("change the owner");
  const std::string owner = editor.owner(change.owner);
  if (change.kind == ModelObject::Server) {
    stored_server(change.name, editor).owner = owner;
    return;
  }
  editor.schema(change.name);
  if (editor.file().schemas.contains(change.name)) throw defined_in_file("schema " + change.name);
  editor.stored.schemas[change.name].owner = owner;
}

void drop_schema(const std::string& name, const DropObjects& change, ModelEditor& editor) {
  const Schema* schema = editor.names().has_schema(name) ? editor.catalog().find_schema(name) : nullptr;
  if (schema == nullptr)
    return editor.skip_or_throw(change.if_exists,
                                {SqlState::InvalidSchemaName, "schema {} does not exist", quoted(name)});
  if (!editor.user().owns(schema->owner))
    throw SqlError(SqlState::InsufficientPrivilege, "must be owner of schema {}", name);
  if (schema->source) throw unsupported("dropping a source's schema").with_hint("Drop its server.");
  std::set<RelationName> tables;
  bool is_in_file = editor.file().schemas.contains(name);
  for (const auto& entry : schema->tables) {
    tables.insert(name_of(*entry.second));
    is_in_file |= entry.second->partitioning != nullptr;
  }
  if (is_in_file) throw defined_in_file("schema " + name);
  if (!tables.empty() && !change.cascade) throw still_needed("schema " + name, "It holds tables or views.");
  editor.drop_relations(tables, change.cascade, "schema " + name);
  forget_schema(name, editor.stored);
}

void apply(const DefineServer& change, ModelEditor& editor) {
  editor.require_admin("define a server");
  if (!change.wrapper.empty()) {
    if (has_source(editor, change.name)) {
      return editor.skip_or_throw(change.if_not_exists,
                                  {SqlState::DuplicateObject, "server {} already exists", quoted(change.name)});
    }
    if (!scheme_of_wrapper(change.wrapper)) {
      throw SqlError(SqlState::UndefinedObject, "foreign-data wrapper {} does not exist", quoted(change.wrapper))
          .with_hint("There are postgres_fdw, mysql_fdw, sqlite_fdw, odbc_fdw, file_fdw, trino_fdw and sluice.");
    }
    require_schema_name(change.name);
    editor.stored.servers[change.name] = {change.wrapper, editor.owner(std::string(kCurrentUser))};
    editor.stored.credentials.erase(change.name);
  }
  ServerDefinition& server = stored_server(change.name, editor);
  for (const OptionChange& option : change.options) change_server(option, server);
}

void drop_server(const std::string& name, const DropObjects& change, ModelEditor& editor) {
  editor.require_admin("drop a server");
  if (!has_source(editor, name)) return editor.skip_or_throw(change.if_exists, no_server(name));
  stored_server(name, editor);
  Model& stored = editor.stored;
  std::size_t dependents = stored.credentials.erase(name);
  for (auto& entry : stored.schemas)
    dependents += std::erase_if(entry.second.imports, [&](const Import& import) { return import.source == name; });
  if (dependents > 0 && !change.cascade)
    throw still_needed("server " + name, "It has user mappings or imported tables.");
  editor.drop_relations(tables_from(name, editor.catalog()), change.cascade, "server " + name);
  for (const auto& schema : editor.catalog().schemas()) {
    if (schema->source && schema->source->name == name && !editor.model().schemas.contains(schema->name))
      forget_schema(schema->name, stored);
  }
  stored.servers.erase(name);
  stored.unlisted_sources.erase(name);
}

void apply(const DefineMapping& change, ModelEditor& editor) {
  editor.require_admin("define a user mapping");
  const bool skips_missing = change.verb == Verb::Drop && change.lenient;
  if (!has_source(editor, change.server)) return editor.skip_or_throw(skips_missing, no_server(change.server));
  const std::string role = editor.role(change.role, /*may_be_public=*/true);
  const auto has_mapping = [&](const Model& model) {
    const auto source = model.credentials.find(change.server);
    return source != model.credentials.end() && source->second.contains(role);
  };
  if ((change.verb == Verb::Create) == has_mapping(editor.model())) {
    const bool exists = change.verb == Verb::Create;
    return editor.skip_or_throw(change.lenient, {exists ? SqlState::DuplicateObject : SqlState::UndefinedObject,
                                                 "user mapping for {} {} for server {}", quoted(role),
                                                 exists ? "already exists" : "does not exist", quoted(change.server)});
  }
  if (has_mapping(editor.file())) throw defined_in_file("the user mapping");
  auto& credentials = editor.stored.credentials[change.server];
  SourceCredential& account = credentials[role];
  for (const OptionChange& option : change.options) {
    if (!change_account(option, account) && option.name != "password_required")
      throw SqlError(SqlState::InvalidOptionName, "invalid option {}", quoted(option.name))
          .with_hint("There are user and password.");
  }
  if (account.user.empty() && role != kPublic) account.user = role;
  if (change.verb == Verb::Drop) credentials.erase(role);
}

void apply(const ImportSchema& change, ModelEditor& editor) {
  editor.require_admin("import a schema");
  const Import& import = change.import;
  if (!has_source(editor, import.source)) throw no_server(import.source);
  editor.schema(change.into);
  const std::set<std::string> tables = remote_tables(import, editor);
  if (tables.empty()) {
    throw SqlError(SqlState::SourceSchemaNotFound, "schema {} is not present on foreign server {}, or has no tables",
                   quoted(import.schema), quoted(import.source));
  }
  const bool unlists =
      editor.stored.servers.contains(import.source) && !is_used_as_listed(import.source, change.into, editor);
  for (const std::string& name : tables) {
    if (import.except.contains(name) || (!import.only.empty() && !import.only.contains(name))) continue;
    const TablePtr old = editor.find_any({change.into, name});
    const bool yields = old && unlists && old->source && old->source->name == import.source &&
                        !editor.model().unlisted_sources.contains(import.source);
    if (old && !yields) throw relation_exists(name);
  }
  editor.stored.schemas[change.into].imports.push_back(import);
  if (unlists) editor.stored.unlisted_sources.insert(import.source);
}

void drop_foreign_tables(const DropObjects& change, ModelEditor& editor) {
  std::set<RelationName> dropped;
  for (const TableName& name : change.names) {
    const TablePtr table = editor.names().find_table(name.schema, name.name);
    if (!table) {
      editor.skip_or_throw(change.if_exists,
                           {SqlState::UndefinedObject, "foreign table {} does not exist", quoted(name.name)});
      continue;
    }
    require_kind(*table, ModelObject::ForeignTable);
    editor.require_owner(*table);
    const auto schema = editor.stored.schemas.find(table->schema);
    if (schema != editor.stored.schemas.end()) {
      for (Import& import : schema->second.imports) {
        if (import.source != table->source->name || !is_in_imported_schema(*table, import.schema)) continue;
        import.except.insert(table->name);
        dropped.insert(name_of(*table));
      }
    }
    if (!dropped.contains(name_of(*table))) throw unsupported("DROP FOREIGN TABLE of a table that SQL did not import");
  }
  if (!dropped.empty()) editor.drop_relations(dropped, change.cascade, "foreign table " + dropped.begin()->dotted());
}

}  // namespace sluice
