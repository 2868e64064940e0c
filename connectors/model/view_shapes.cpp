#include "connectors/model/view_shapes.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "catalog/grant_index.h"
#include "catalog/view.h"
#include "connectors/model/kept_columns.h"
#include "connectors/system/session_catalog.h"
#include "core/memory.h"
#include "sql/views.h"

namespace sluice {
namespace {

class ViewDescriber {
 public:
  ViewDescriber(std::span<const PendingView> views, const std::shared_ptr<const Catalog>& catalog,
                const CatalogParts& parts)
      : everything_(
            make_session_catalog(*parts.system, {catalog, catalog->config(), gateway_role(), "", std::nullopt, {}})),
        parts_(parts) {
    for (const PendingView& view : views) waiting_.emplace(view.table->oid, view);
  }

  // Those that it reads come first.
  void describe(Oid oid) {
    const auto entry = waiting_.extract(oid);
    if (!entry) return;
    const auto [table, view] = entry.mapped();
    const TablePtr before = parts_.previous != nullptr ? parts_.previous->find_table(oid) : nullptr;
    open_.insert(oid);
    try {
      table->columns = columns_of(*view, everything_);
      check_column_names(table->columns);
      check_owner(*view);
    } catch (const SqlError& error) {
      view->problem = moved(error);
      if (before && before->view) keep_known(*before, *table, *view);
      if (table->columns.empty() && view->definition.materialized)
        table->columns = parts_.kept_columns.of(*table, *everything_);
    }
    open_.erase(oid);
  }

 private:
  static void keep_known(const Table& before, Table& table, View& view) {
    table.columns = before.columns;
    if (before.view->definition.sql != view.definition.sql) return;
    for (const RelationName& name : before.view->dependencies) add_dependency(view, name);
  }

  static void add_dependency(View& view, const RelationName& name) {
    if (std::find(view.dependencies.begin(), view.dependencies.end(), name) == view.dependencies.end())
      view.dependencies.push_back(name);
  }

  std::vector<TableColumn> columns_of(View& view, const std::shared_ptr<const NameResolver>& names) {
    return describe_view(view.definition, {*names, {}}, [&](const TableReference& reference) {
      add_dependency(view, {reference.table->schema, reference.table->name});
      if (reference.table->view) require_described(*reference.table);
    });
  }

  void check_owner(View& view) {
    const ViewDefinition& definition = view.definition;
    if (definition.security_invoker) return;
    auto& names = owners_[definition.owner];
    if (!names) names = everything_->as_role(definition.owner);
    if (names->user().admin) return;
    try {
      columns_of(view, names);
    } catch (const SqlError& error) {
      throw SqlError(SqlState::InsufficientPrivilege, "the view's owner {} may not read all that it reads: {}",
                     quoted(definition.owner), error.what());
    }
  }

  void require_described(const Table& table) {
    if (open_.contains(table.oid)) {
      throw SqlError(SqlState::InvalidObjectDefinition, "infinite recursion detected in rules for relation {}",
                     quoted(table.name));
    }
    if (open_.size() > kDeepestStoredText) throw too_many_views();
    describe(table.oid);
    if (const SqlError* problem = why_unreadable(table))
      throw SqlError(problem->state(), "view {}.{}, which it reads, is broken", table.schema, table.name);
  }

  std::shared_ptr<const NameResolver> everything_;
  const CatalogParts& parts_;
  std::map<std::string, std::shared_ptr<const NameResolver>> owners_;
  std::unordered_map<Oid, PendingView> waiting_;
  std::set<Oid> open_;
};

}  // namespace

void describe_views(std::span<const PendingView> views, const std::shared_ptr<const Catalog>& catalog,
                    const CatalogParts& parts) {
  const MemoryScope outlives_the_statement(nullptr);
  ViewDescriber describer(views, catalog, parts);
  for (const PendingView& view : views) describer.describe(view.table->oid);
}

}  // namespace sluice
