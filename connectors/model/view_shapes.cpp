#include "connectors/model/view_shapes.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "catalog/grant_index.h"
#include "catalog/view.h"
#include "connectors/model/kept_columns.h"
#include "connectors/system/session_catalog.h"
#include "core/thread_pool.h"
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

  // Those that it reads come first. No binding runs within another, since each may take much of the stack.
  void describe(Oid oid) {
    if (waiting_.contains(oid)) open_.push_back(oid);
    while (!open_.empty()) {
      try {
        describe_one(waiting_.at(open_.back()));
        waiting_.erase(open_.back());
        open_.pop_back();
      } catch (const Undescribed& first) {
        open_.push_back(first.view);
      }
    }
  }

 private:
  struct Undescribed {
    Oid view;
  };

  void describe_one(PendingView pending) {
    const auto [table, view] = pending;
    try {
      table->columns = columns_of(*view, everything_);
      check_column_names(table->columns);
      check_owner(*view);
    } catch (const SqlError& error) {
      view->problem = moved(error);
      const TablePtr before = parts_.previous != nullptr ? parts_.previous->find_table(table->oid) : nullptr;
      if (before && before->view) keep_known(*before, *table, *view);
      if (table->columns.empty() && view->definition.materialized)
        table->columns = parts_.kept_columns.of(*table, *everything_);
    }
  }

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
    if (std::find(open_.begin(), open_.end(), table.oid) != open_.end()) {
      throw SqlError(SqlState::InvalidObjectDefinition, "infinite recursion detected in rules for relation {}",
                     quoted(table.name));
    }
    if (waiting_.contains(table.oid)) throw Undescribed{table.oid};
    if (const SqlError* problem = why_unreadable(table))
      throw SqlError(problem->state(), "view {}.{}, which it reads, is broken", table.schema, table.name);
  }

  std::shared_ptr<const NameResolver> everything_;
  const CatalogParts& parts_;
  std::map<std::string, std::shared_ptr<const NameResolver>> owners_;
  std::unordered_map<Oid, PendingView> waiting_;
  std::vector<Oid> open_;  // each waits for the next
};

}  // namespace

void describe_views(std::span<const PendingView> views, const std::shared_ptr<const Catalog>& catalog,
                    const CatalogParts& parts) {
  // A catalog may be made on any thread, and few have the stack to bind a deeply nested query.
  static auto* const deep = new ThreadPool(1, std::nullopt);
  std::packaged_task<void()> job([&] {
    ViewDescriber describer(views, catalog, parts);
    for (const PendingView& view : views) describer.describe(view.table->oid);
  });
  std::future<void> done = job.get_future();
  deep->submit(std::move(job));
  done.get();
}

}  // namespace sluice
