#include "gateway/model/model_views.h"

#include <algorithm>

#include "catalog/grant_index.h"
#include "catalog/view.h"
#include "connectors/system/catalog_view.h"
#include "connectors/system/row_makers.h"
#include "gateway/gateway.h"
#include "gateway/matviews/materialized_views.h"
#include "gateway/statements/relation_errors.h"
#include "sql/views.h"

namespace sluice {
namespace {

const CatalogView& catalog_of(const SessionInfo& session) {
  return dynamic_cast<const CatalogView&>(session.catalog());
}

void check(ProtectionStatus& status, const NameResolver& names) {
  const TablePtr table = resolve_table({"", status.table.schema, status.table.name}, names);
  const auto check_text = [&](const std::string& sql, const LiteralStyle& style, const TableColumn* column) {
    if (sql.empty()) return;
    check_row_expression(sql, style, table, column, {names, {}}, [&](const TableReference& reference) {
      status.dependencies.push_back({reference.table->schema, reference.table->name});
    });
  };
  if (status.policy != nullptr) {
    check_text(status.policy->condition, status.policy->style, nullptr);
    return check_text(status.policy->check, status.policy->style, nullptr);
  }
  check_text(status.mask->expression, status.mask->style, &table->columns[position_of_column(*table, status.name)]);
}

std::string dotted_names(const std::vector<RelationName>& relations) {
  std::set<std::string> names;
  for (const RelationName& name : relations) names.insert(name.dotted());
  return array_text(names);
}

void for_each_visible(const CatalogView& catalog, const std::function<void(const Table&)>& visit) {
  for (const Schema* schema : catalog.schemas()) {
    for (const auto& entry : schema->tables) {
      if (catalog.sees(*entry.second)) visit(*entry.second);
    }
  }
}

// clang-format off
void list_views(SystemRows& rows, SessionInfo& session) {
  const CatalogView& catalog = catalog_of(session);
  for_each_visible(catalog, [&](const Table& table) {
    if (!table.view) return;
    const View& view = *table.view;
    rows.add({{"schema_name", table.schema}, {"view_name", table.name}, {"owner", catalog.owner_of(table).name},
              {"materialized", view.definition.materialized}, {"state", view.problem ? "broken" : "valid"},
              {"comment", null_if_empty(table.comment)}});
    if (!catalog.view_definition(table)) return;
    rows.set({{"definition", view.definition.sql}, {"depends_on", dotted_names(view.dependencies)}});
    if (view.problem) rows.set({{"error", view.problem->what()}});
  });
}

void list_policies(SystemRows& rows, SessionInfo& session) {
  const CatalogView& catalog = catalog_of(session);
  if (!catalog.user().admin) return;
  for (const ProtectionStatus& status : protection_statuses(catalog)) {
    rows.add({{"schema_name", status.table.schema}, {"table_name", status.table.name}, {"name", status.name},
              {"depends_on", dotted_names(status.dependencies)}});
    if (status.problem) rows.set({{"error", status.problem->what()}});
    if (const Policy* policy = status.policy) {
      rows.set({{"kind", policy->restrictive ? "restrictive" : "permissive"}, {"roles", array_text(policy->roles)},
                {"enabled", catalog.scope().config->model->protections.at(status.table).row_security},
                {"command", policy->command ? name_of(*policy->command) : "all"},
                {"expression", null_if_empty(policy->condition)}, {"with_check", null_if_empty(policy->check)}});
    } else {
      rows.set({{"kind", "mask"}, {"enabled", true}, {"roles", array_text(status.mask->roles)},
                {"except_roles", array_text(status.mask->except)}, {"expression", status.mask->expression}});
    }
  }
}

void list_materialized_views(SystemRows& rows, SessionInfo& session, Gateway& gateway) {
  const CatalogView& catalog = catalog_of(session);
  for_each_visible(catalog, [&](const Table& table) {
    if (table.kind != TableKind::MaterializedView) return;
    rows.add({{"schemaname", table.schema}, {"matviewname", table.name}, {"matviewowner", catalog.owner_of(table).name},
              {"hasindexes", !table.indexes.empty()}, {"definition", catalog.view_definition(table)},
              {"ispopulated", !table.view || gateway.materialized_views().is_populated(table)}});
  });
}
// clang-format on

}  // namespace

std::vector<ProtectionStatus> protection_statuses(const SessionCatalog& names) {
  std::vector<ProtectionStatus> statuses;
  for (const auto& [table, protection] : names.scope().config->model->protections) {
    for (const auto& [name, policy] : protection.policies) statuses.push_back({table, name, &policy, nullptr});
    for (const auto& [column, mask] : protection.masks) statuses.push_back({table, column, nullptr, &mask});
  }
  const std::shared_ptr<const NameResolver> everything = names.as_role("");
  for (ProtectionStatus& status : statuses) {
    try {
      check(status, *everything);
    } catch (const SqlError& error) {
      status.problem = error;
    }
  }
  return statuses;
}

std::vector<std::string> model_problems(Federation& federation) {
  static auto* const system = new SystemTables();
  federation.apply_model(*system);
  const std::shared_ptr<const Catalog> catalog = federation.latest_catalog();
  const CatalogView names(*system, {catalog, catalog->config(), gateway_role(), "", std::nullopt, {}});
  const auto is_broken = [&](const RelationName& name) {
    const Table* read = names.table_by_name(name);
    return read != nullptr && why_unreadable(*read) != nullptr;
  };
  std::vector<std::string> lines;
  for_each_visible(names, [&](const Table& table) {
    if (!table.view || !table.view->problem) return;
    // Only a gateway has the views of sys.
    const auto& read = table.view->dependencies;
    const bool reads_sys = std::string_view(table.view->problem->what()).starts_with("relation \"sys.");
    const bool is_circle = table.view->problem->state() == SqlState::InvalidObjectDefinition;
    if (reads_sys || (!is_circle && std::any_of(read.begin(), read.end(), is_broken))) return;
    lines.push_back(fmt::format("view {}.{}: {}", table.schema, table.name, table.view->problem->what()));
  });
  for (const ProtectionStatus& status : protection_statuses(names)) {
    if (!status.problem) continue;
    lines.push_back(fmt::format("{} {} of {}: {}", status.mask != nullptr ? "mask" : "policy", status.name,
                                status.table.dotted(), status.problem->what()));
  }
  return lines;
}

void add_model_views(Gateway& gateway) {
  SystemTables& system = gateway.system_tables();
  system.define("views",
                "schema_name text, view_name text, owner text, materialized bool, state text, error text, "
                "depends_on text[], definition text, comment text",
                list_views);
  system.define("policies",
                "schema_name text, table_name text, name text, kind text, enabled bool, command text, roles text[], "
                "except_roles text[], expression text, with_check text, depends_on text[], error text",
                list_policies);
  system.provide("pg_matviews", [&gateway](SystemRows& rows, SessionInfo& session) {
    list_materialized_views(rows, session, gateway);
  });
}

}  // namespace sluice
