#include <atomic>
#include <utility>

#include "algebra/plan.h"
#include "catalog/model_merge.h"
#include "catalog/view.h"
#include "gateway/matviews/materialized_views.h"
#include "gateway/model/changes.h"
#include "gateway/session/session.h"
#include "gateway/statements/statements.h"
#include "gateway/statements/transaction_rules.h"

namespace sluice {
namespace {

void apply(const AlreadySo& change, ModelEditor& editor) { editor.notice(change.reason); }

void apply(const DropObjects& change, ModelEditor& editor) {
  if (change.kind == ModelObject::View || change.kind == ModelObject::MaterializedView)
    return drop_views(change, editor);
  if (change.kind == ModelObject::ForeignTable) return drop_foreign_tables(change, editor);
  for (const TableName& name : change.names) {
    if (change.kind == ModelObject::Schema) drop_schema(name.name, change, editor);
    if (change.kind == ModelObject::Server) drop_server(name.name, change, editor);
    if (change.kind == ModelObject::Role) drop_role(name.name, change, editor);
  }
}

// Those whose rows are yet to be made.
std::vector<RelationName> new_materialized_views(const Model& before, const Model& after) {
  std::vector<RelationName> names;
  for (const auto& [name, view] : after.views) {
    const auto old = before.views.find(name);
    const bool is_same = old != before.views.end() && old->second.materialized && old->second.sql == view.sql &&
                         old->second.owner == view.owner && old->second.columns == view.columns;
    if (view.materialized && !is_same) names.push_back(name);
  }
  return names;
}

bool changes_sources(const Model& before, const Model& after) {
  return before.servers != after.servers || before.credentials != after.credentials;
}

// The session's changes so far, on top of what is stored, and the catalog that goes with them.
ModelDraft open_draft(Request& request) {
  static std::atomic<std::uint64_t> serials = 0;
  Session& session = request.session();
  const Definitions& definitions = session.gateway().definitions();
  const auto& earlier = session.transaction().draft();
  const std::shared_ptr<const Model> base = definitions.layers().stored;
  request.look_at_latest_catalog();
  return {base, earlier ? definitions.stored_with(*earlier) : *base, ++serials};
}

void commit_now(const ModelDraft& draft, Request& request) {
  request.gateway().definitions().commit(request.gateway(), draft);
  request.session().transaction().set_draft(nullptr);
  request.forget_catalog();
}

// Changes a stored view at once, unless it is gone.
void change_view(const RelationName& name, Request& request, const std::function<void(ModelEditor&)>& change) {
  const auto lock = request.gateway().definitions().lock_changes();
  ModelDraft draft = open_draft(request);
  if (!draft.edited.views.contains(name)) return;
  ModelEditor editor(request, draft.edited);
  change(editor);
  if (draft.edited != *draft.base) commit_now(draft, request);
}

void set_populate(const RelationName& name, bool populate, Request& request) {
  change_view(name, request, [&](ModelEditor& editor) { editor.stored.views[name].populate = populate; });
}

TablePtr published_view(const RelationName& name, Request& request) {
  const std::shared_ptr<const Catalog> catalog = request.gateway().federation().latest_catalog();
  const Schema* schema = catalog->find_schema(name.schema);
  if (schema == nullptr || !schema->tables.contains(name.name))
    throw SqlError(SqlState::UndefinedTable, "relation {} does not exist", quoted(name.name));
  return schema->tables.at(name.name);
}

// A view is made without rows, so that no scheduled refresh runs beside this one, and goes again if that fails.
std::uint64_t fill_created_view(const RelationName& name, Request& request) {
  std::uint64_t rows = 0;
  try {
    request.look_at_catalog();
    rows = request.gateway().materialized_views().refresh(published_view(name, request), request);
  } catch (const SqlError&) {
    Gateway& gateway = request.gateway();
    const auto lock = gateway.definitions().lock_changes();
    const std::shared_ptr<const Model> stored = gateway.definitions().layers().stored;
    ModelDraft undo{stored, *stored};
    undo.edited.views.erase(name);
    gateway.definitions().commit(gateway, undo);
    throw;
  }
  set_populate(name, true, request);
  return rows;
}

}  // namespace

Outcome run(const ModelStatement& statement, Portal& portal) {
  Request& request = *portal.request;
  Session& session = request.session();
  Definitions& definitions = session.gateway().definitions();
  check_not_read_only(statement.tag, request);
  // Waits for a source's catalog, this one and any between two attempts, are made without the lock.
  std::holds_alternative<ImportSchema>(statement.change->body) ? request.reread_catalog() : request.look_at_catalog();

  std::unique_lock<std::recursive_mutex> lock;
  Model before;
  ModelDraft draft = bind_with_fresh_names(request, [&] {
    auto held = definitions.lock_changes();
    ModelDraft attempt = open_draft(request);
    before = attempt.edited;
    ModelEditor editor(request, attempt.edited);
    std::visit([&](const auto& change) { apply(change, editor); }, statement.change->body);
    lock = std::move(held);
    return attempt;
  });
  draft.edited = without_shadowed(std::move(draft.edited), *definitions.layers().file);
  if (draft.edited == before) return {statement.tag};

  // Connections and stored rows are not things that a transaction can keep to itself.
  const std::vector<RelationName> unfilled = new_materialized_views(before, draft.edited);
  const bool is_immediate = !unfilled.empty() || changes_sources(before, draft.edited);
  if (is_immediate && session.transaction().in_block()) throw not_in_transaction_block(statement.tag);
  if (!is_immediate && shares_transaction(portal)) {
    session.transaction().set_draft(std::make_shared<const ModelDraft>(std::move(draft)));
    return {statement.tag};
  }
  const auto* created = std::get_if<CreateView>(&statement.change->body);
  const bool fills = created != nullptr && created->populate && !unfilled.empty();
  if (fills) draft.edited.views[unfilled.front()].populate = false;
  commit_now(draft, request);
  for (const RelationName& name : created != nullptr ? unfilled : std::vector<RelationName>())
    session.gateway().materialized_views().clear(*published_view(name, request));
  lock.unlock();
  return {fills ? fmt::format("SELECT {}", fill_created_view(unfilled.front(), request)) : statement.tag};
}

Outcome run(const RefreshStatement& statement, Portal& portal) {
  constexpr std::string_view kTag = "REFRESH MATERIALIZED VIEW";
  Request& request = *portal.request;
  Transaction& transaction = request.session().transaction();
  check_not_read_only(kTag, request);
  if (transaction.in_block() && (transaction.draft() || !statement.with_data)) throw not_in_transaction_block(kTag);
  if (transaction.draft()) commit_now(*transaction.draft(), request);

  Model unchanged;
  const ModelEditor editor(request, unchanged);
  const TablePtr view = editor.table(statement.view);
  if (!view->view || view->kind != TableKind::MaterializedView)
    throw SqlError(SqlState::FeatureNotSupported, "{} is not a materialized view", quoted(view->name));
  editor.require_owner(*view);
  MaterializedViews& rows = request.gateway().materialized_views();
  if (statement.with_data) rows.refresh(view, request);
  set_populate(name_of(*view), statement.with_data, request);
  if (!statement.with_data) rows.clear(*view);
  return {std::string(kTag)};
}

}  // namespace sluice
