#include <absl/strings/str_replace.h>

#include <algorithm>

#include "catalog/grant_index.h"
#include "catalog/source_url.h"
#include "catalog/view.h"
#include "connectors/system/object_ids.h"
#include "connectors/system/row_makers.h"
#include "core/text/ascii.h"
#include "core/text/identifier.h"

// The rows of pg_catalog and information_schema that describe rights, policies, dependencies and servers.

namespace sluice {
namespace {

// The tables that a view reads, for a user who may see its definition.
std::vector<const Table*> tables_read(const TableInView& in) {
  std::vector<const Table*> tables;
  if (!in.table.view || !in.view.view_definition(in.table)) return tables;
  for (const RelationName& name : in.table.view->dependencies) {
    if (const Table* table = in.view.table_by_name(name)) tables.push_back(table);
  }
  return tables;
}

// A policy's text may hold what it hides, so only admins see policies.
const std::map<std::string, Policy>& policies_of(const TableInView& in) {
  static const std::map<std::string, Policy> none;
  return in.table.protection && in.view.user().admin ? in.table.protection->policies : none;
}

char acl_letter(Right right) { return "rawdDCU"[static_cast<int>(right)]; }

struct ServerRow {
  Oid oid;
  const SourceConfig& source;
  const ServerDefinition* definition;  // null for a source of the configuration file
  Oid wrapper;
};

std::vector<ServerRow> servers_of(const CatalogView& view) {
  std::vector<ServerRow> servers;
  if (!view.user().admin) return servers;
  const Config& config = *view.scope().config;
  const std::vector<std::string> wrappers = view.foreign_objects(ForeignKind::Wrapper);
  for (const auto& source : config.sources) {
    const auto found = config.model->servers.find(source->name);
    const ServerDefinition* definition = found != config.model->servers.end() ? &found->second : nullptr;
    const auto wrapper =
        std::find(wrappers.begin(), wrappers.end(), definition != nullptr ? definition->wrapper : "sluice");
    servers.push_back({static_cast<Oid>(kFirstDetailOid + servers.size()), *source, definition,
                       static_cast<Oid>(kFirstDetailOid + (wrapper - wrappers.begin()))});
  }
  return servers;
}

NamedOid owner_of(const ServerRow& server, const CatalogView& view) {
  return view.owner_named(server.definition != nullptr ? server.definition->owner : "");
}

std::map<std::string, std::string> options_of(const ServerRow& server) {
  std::map<std::string, std::string> options;
  if (server.definition != nullptr) options = server.definition->options;
  if (server.definition == nullptr || options.contains("url")) options["url"] = without_password(server.source.url);
  return options;
}

std::string options_text(const std::map<std::string, std::string>& options) {
  std::set<std::string> items;
  for (const auto& [name, value] : options) items.insert(fmt::format("{}={}", name, value));
  return array_text(items);
}

template <class Visitor>
void for_each_mapping(const CatalogView& view, const Visitor& visit) {
  const auto& credentials = view.scope().config->model->credentials;
  for (const ServerRow& server : servers_of(view)) {
    const auto mapped = credentials.find(server.source.name);
    if (mapped == credentials.end()) continue;
    for (const auto& [role, account] : mapped->second) {
      const Oid oid = view.find_object(ObjectKind::Role, role).value_or(0);
      visit(server, NamedOid{oid, role}, account.user);
    }
  }
}

// clang-format off
void pg_rewrite(SystemRows& rows, const TableInView& in) {
  if (!in.table.view) return;
  rows.add({{"oid", rule_counterpart(in.table.oid)}, {"rulename", "_RETURN"}, {"ev_class", in.table.oid}, {"ev_type", '1'},
            {"ev_enabled", 'O'}, {"is_instead", true}});
}

void pg_depend(SystemRows& rows, const TableInView& in) {
  const auto add = [&](Oid table, char type) {
    rows.add({{"classid", kPgRewriteOid}, {"objid", rule_counterpart(in.table.oid)}, {"refclassid", kPgClassOid},
              {"refobjid", table}, {"deptype", type}});
  };
  if (in.table.view) add(in.table.oid, 'i');
  for (const Table* table : tables_read(in)) add(table->oid, 'n');
}

// The views of sys are the members of the extension.
void extension_members(SystemRows& rows, const TableInView& in) {
  if (in.schema.oid != kSysSchemaOid) return;
  rows.add({{"classid", kPgClassOid}, {"objid", in.table.oid}, {"refclassid", kPgExtensionOid},
            {"refobjid", kExtensionOid}, {"deptype", 'e'}});
}

void view_table_usage(SystemRows& rows, const TableInView& in) {
  if (in.table.kind != TableKind::View) return;
  for (const Table* table : tables_read(in)) {
    rows.add({{"view_catalog", in.view.database_name()}, {"view_schema", in.table.schema}, {"view_name", in.table.name},
              {"table_catalog", in.view.database_name()}, {"table_schema", table->schema},
              {"table_name", table->name}});
  }
}

void pg_policies(SystemRows& rows, const TableInView& in) {
  for (const auto& [name, policy] : policies_of(in)) {
    rows.add({{"schemaname", in.table.schema}, {"tablename", in.table.name}, {"policyname", name},
              {"permissive", policy.restrictive ? "RESTRICTIVE" : "PERMISSIVE"}, {"roles", array_text(policy.roles)},
              {"cmd", policy.command ? ascii_upper(name_of(*policy.command)) : "ALL"}});
    if (!policy.condition.empty()) rows.set({{"qual", '(' + policy.condition + ')'}});
    if (!policy.check.empty()) rows.set({{"with_check", '(' + policy.check + ')'}});
  }
}

void pg_policy(SystemRows& rows, const TableInView& in) {
  for (const auto& [name, policy] : policies_of(in)) {
    std::set<std::string> roles;
    for (const std::string& role : policy.roles)
      roles.insert(std::to_string(in.view.find_object(ObjectKind::Role, role).value_or(0)));
    rows.add({{"oid", kFirstDetailOid + rows.size()}, {"polname", name}, {"polrelid", in.table.oid},
              {"polcmd", policy.command ? acl_letter(*policy.command) : '*'}, {"polpermissive", !policy.restrictive},
              {"polroles", array_text(roles)}});
    if (!policy.condition.empty()) rows.set({{"polqual", '(' + policy.condition + ')'}});
    if (!policy.check.empty()) rows.set({{"polwithcheck", '(' + policy.check + ')'}});
  }
}

void add_privilege(SystemRows& rows, const TableInView& in, const HeldRight& held) {
  rows.add({{"table_catalog", in.view.database_name()}, {"table_schema", in.table.schema},
            {"table_name", in.table.name}, {"grantor", in.view.owner_of(in.table).name},
            {"grantee", held.role == kPublic ? "PUBLIC" : held.role}, {"privilege_type", ascii_upper(name_of(held.right))}});
}

// Those by a grant, and SELECT for a user who needs none.
std::vector<HeldRight> listed_rights(const TableInView& in) {
  if (in.table.kind == TableKind::MaterializedView) return {};
  std::vector<HeldRight> rights = in.view.granted_rights(in.table);
  const User& user = in.view.user();
  const bool is_listed = std::any_of(rights.begin(), rights.end(), [&](const HeldRight& held) {
    return user.is(held.role) && held.right == Right::Select && held.column.empty();
  });
  if (!is_listed && user.may_select(in.table)) rights.push_back({user.name, Right::Select, ""});
  return rights;
}

void table_privileges(SystemRows& rows, const TableInView& in) {
  for (const HeldRight& held : listed_rights(in)) {
    if (!held.column.empty()) continue;
    add_privilege(rows, in, held);
    rows.set({{"with_hierarchy", held.right == Right::Select ? "YES" : "NO"}});
  }
}

void column_privileges(SystemRows& rows, const TableInView& in) {
  for (const HeldRight& held : listed_rights(in)) {
    for (const TableColumn& column : listed_columns(in.table)) {
      if (held.right > Right::Update || (!held.column.empty() && held.column != column.name)) continue;
      add_privilege(rows, in, held);
      rows.set({{"column_name", column.name}});
    }
  }
}

void pg_foreign_data_wrapper(SystemRows& rows, const CatalogView& view) {
  for (const std::string& name : view.foreign_objects(ForeignKind::Wrapper))
    rows.add({{"oid", kFirstDetailOid + rows.size()}, {"fdwname", name}, {"fdwowner", kOwnerOid}});
}

void add_wrapper(SystemRows& rows, const CatalogView& view, const std::string& name) {
  rows.add({{"foreign_data_wrapper_catalog", view.database_name()}, {"foreign_data_wrapper_name", name},
            {"authorization_identifier", kOwnerName}});
}

void foreign_data_wrappers(SystemRows& rows, const CatalogView& view) {
  for (const std::string& name : view.foreign_objects(ForeignKind::Wrapper)) add_wrapper(rows, view, name);
}

void inner_foreign_data_wrappers(SystemRows& rows, const CatalogView& view) {
  for (const std::string& name : view.foreign_objects(ForeignKind::Wrapper)) {
    add_wrapper(rows, view, name);
    rows.set({{"oid", kFirstDetailOid + rows.size() - 1}, {"fdwowner", kOwnerOid}});
  }
}

void pg_foreign_server(SystemRows& rows, const CatalogView& view) {
  for (const ServerRow& server : servers_of(view)) {
    rows.add({{"oid", server.oid}, {"srvname", server.source.name}, {"srvfdw", server.wrapper},
              {"srvowner", owner_of(server, view).oid}, {"srvoptions", options_text(options_of(server))}});
  }
}

void add_server(SystemRows& rows, const CatalogView& view, const ServerRow& server) {
  rows.add({{"foreign_server_catalog", view.database_name()}, {"foreign_server_name", server.source.name},
            {"foreign_data_wrapper_catalog", view.database_name()},
            {"foreign_data_wrapper_name", server.definition != nullptr ? server.definition->wrapper : "sluice"},
            {"authorization_identifier", owner_of(server, view).name}});
}

void foreign_servers(SystemRows& rows, const CatalogView& view) {
  for (const ServerRow& server : servers_of(view)) add_server(rows, view, server);
}

void inner_foreign_servers(SystemRows& rows, const CatalogView& view) {
  for (const ServerRow& server : servers_of(view)) {
    add_server(rows, view, server);
    rows.set({{"oid", server.oid}, {"srvoptions", options_text(options_of(server))}});
  }
}

void pg_user_mapping(SystemRows& rows, const CatalogView& view) {
  for_each_mapping(view, [&](const ServerRow& server, NamedOid role, const std::string& account) {
    rows.add({{"oid", kFirstDetailOid + rows.size()}, {"umuser", role.oid}, {"umserver", server.oid},
              {"umoptions", options_text({{"user", account}})}});
  });
}

void pg_user_mappings(SystemRows& rows, const CatalogView& view) {
  for_each_mapping(view, [&](const ServerRow& server, NamedOid role, const std::string& account) {
    rows.add({{"umid", kFirstDetailOid + rows.size()}, {"srvid", server.oid}, {"srvname", server.source.name},
              {"umuser", role.oid}, {"usename", role.name}, {"umoptions", options_text({{"user", account}})}});
  });
}

void add_mapping(SystemRows& rows, const CatalogView& view, const ServerRow& server, NamedOid role) {
  rows.add({{"authorization_identifier", role.oid == 0 ? "PUBLIC" : role.name},
            {"foreign_server_catalog", view.database_name()}, {"foreign_server_name", server.source.name}});
}

void user_mappings(SystemRows& rows, const CatalogView& view) {
  for_each_mapping(view, [&](const ServerRow& server, NamedOid role, const std::string& /*account*/) {
    add_mapping(rows, view, server, role);
  });
}

void inner_user_mappings(SystemRows& rows, const CatalogView& view) {
  for_each_mapping(view, [&](const ServerRow& server, NamedOid role, const std::string& account) {
    add_mapping(rows, view, server, role);
    rows.set({{"oid", kFirstDetailOid + rows.size() - 1}, {"umoptions", options_text({{"user", account}})},
              {"umuser", role.oid}, {"srvowner", owner_of(server, view).name}});
  });
}

void user_mapping_options(SystemRows& rows, const CatalogView& view) {
  for_each_mapping(view, [&](const ServerRow& server, NamedOid role, const std::string& account) {
    add_mapping(rows, view, server, role);
    rows.set({{"option_name", "user"}, {"option_value", account}});
  });
}

void foreign_server_options(SystemRows& rows, const CatalogView& view) {
  for (const ServerRow& server : servers_of(view)) {
    for (const auto& [name, value] : options_of(server)) {
      rows.add({{"foreign_server_catalog", view.database_name()}, {"foreign_server_name", server.source.name},
                {"option_name", name}, {"option_value", value}});
    }
  }
}
// clang-format on

constexpr RowMaker kMakers[] = {
    {"pg_rewrite", pg_rewrite},
    {"pg_depend", pg_depend},
    {"pg_depend", extension_members},
    {"view_table_usage", view_table_usage},
    {"pg_policies", pg_policies},
    {"pg_policy", pg_policy},
    {"table_privileges", table_privileges},
    {"role_table_grants", table_privileges},
    {"column_privileges", column_privileges},
    {"role_column_grants", column_privileges},
    {"pg_foreign_data_wrapper", pg_foreign_data_wrapper},
    {"pg_foreign_server", pg_foreign_server},
    {"foreign_servers", foreign_servers},
    {"_pg_foreign_servers", inner_foreign_servers},
    {"foreign_data_wrappers", foreign_data_wrappers},
    {"_pg_foreign_data_wrappers", inner_foreign_data_wrappers},
    {"_pg_user_mappings", inner_user_mappings},
    {"pg_user_mapping", pg_user_mapping},
    {"pg_user_mappings", pg_user_mappings},
    {"user_mappings", user_mappings},
    {"user_mapping_options", user_mapping_options},
    {"foreign_server_options", foreign_server_options},
};

}  // namespace

std::string array_text(const std::set<std::string>& elements) {
  std::string text;
  for (const std::string& element : elements)
    text += (text.empty() ? "\"" : ",\"") + absl::StrReplaceAll(element, {{"\\", "\\\\"}, {"\"", "\\\""}}) + '"';
  return '{' + text + '}';
}

std::optional<std::string> access_list(const CatalogView& view, const Table& table) {
  std::map<std::string_view, std::string> letters;
  for (const HeldRight& held : view.granted_rights(table)) {
    if (held.column.empty()) letters[held.role == kPublic ? "" : held.role] += acl_letter(held.right);
  }
  std::set<std::string> items;
  for (const auto& [role, rights] : letters) {
    items.insert(fmt::format("{}={}/{}", role.empty() ? "" : quote_identifier(role), rights,
                             quote_identifier(view.owner_of(table).name)));
  }
  return items.empty() ? std::nullopt : std::optional(array_text(items));
}

std::span<const RowMaker> model_row_makers() { return kMakers; }

}  // namespace sluice
