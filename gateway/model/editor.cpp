#include "gateway/model/editor.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>

#include "catalog/grant_index.h"
#include "catalog/native_query.h"
#include "catalog/view.h"
#include "core/text/identifier.h"
#include "core/time/time_zone.h"
#include "gateway/model/model_views.h"
#include "gateway/session/session.h"
#include "sql/native_queries.h"

namespace sluice {
namespace {

std::string_view noun_of(const Table& table) {
  if (table.kind == TableKind::MaterializedView) return "materialized view";
  return table.kind == TableKind::View ? "view" : "table";
}

// The views that read any of `read`, and those that read these. They are added to it.
std::vector<TablePtr> add_readers(const ModelEditor& editor, std::set<RelationName>& read) {
  std::vector<TablePtr> readers;
  for (std::size_t before = 0; std::exchange(before, read.size()) != read.size();) {
    for (const auto& entry : editor.model().views) {
      const TablePtr table = editor.find_any(entry.first);
      const auto& dependencies = table->view->dependencies;
      const auto is_read = [&](const RelationName& name) { return read.contains(name); };
      if (std::any_of(dependencies.begin(), dependencies.end(), is_read) && read.insert(entry.first).second)
        readers.push_back(table);
    }
  }
  return readers;
}

std::string listed(const std::vector<TablePtr>& views, const ModelEditor& editor, std::string_view format) {
  std::set<std::string> lines;
  for (const TablePtr& view : views) {
    const std::string name = fmt::format("{} {}.{}", noun_of(*view), view->schema, view->name);
    lines.insert(fmt::format(fmt::runtime(format), editor.user().sees(*view) ? name : "a view of another user"));
  }
  return absl::StrJoin(lines, "\n");
}

}  // namespace

RelationName name_of(const Table& table) { return {table.schema, table.name}; }

SqlError defined_in_file(const std::string& what) {
  return SqlError(SqlState::ObjectNotInPrerequisiteState, "{} is defined in the configuration file", what)
      .with_hint("Change it there, and reload the file.");
}

SqlError still_needed(const std::string& what, const std::string& detail) {
  return SqlError(SqlState::DependentObjectsStillExist, "cannot drop {} because other objects depend on it", what)
      .with_detail(detail)
      .with_hint("Use DROP ... CASCADE to drop the dependent objects too.");
}

void require_kind(const Table& table, ModelObject kind) {
  const auto require = [&](bool fits, std::string_view noun) {
    if (!fits) throw SqlError(SqlState::WrongObjectType, "{} is not a {}", quoted(table.name), noun);
  };
  if (kind == ModelObject::View) require(table.kind == TableKind::View, "view");
  if (kind == ModelObject::MaterializedView) require(table.kind == TableKind::MaterializedView, "materialized view");
  if (kind == ModelObject::ForeignTable) require(table.source != nullptr, "foreign table");
}

ModelEditor::ModelEditor(Request& statement, Model& edited)
    : request(statement),
      stored(edited),
      file_(statement.gateway().definitions().layers().file),
      names_(statement.scope().catalog) {}

std::shared_ptr<const Catalog> ModelEditor::changed_catalog() const {
  Gateway& gateway = request.gateway();
  return gateway.definitions().catalog_with(gateway, stored);
}

void ModelEditor::require_views_unbroken() const {
  const std::shared_ptr<const Catalog> changed = changed_catalog();
  for (const auto& entry : model().views) {
    const TablePtr before = find_any(entry.first);
    const TablePtr after = changed->find_table(before->oid);
    if (!after || !after->view || !after->view->problem || before->view->problem) continue;
    const SqlError& problem = *after->view->problem;
    if (!user().owns(entry.second.owner))
      throw SqlError(SqlState::DependentObjectsStillExist, "the change would break a view of another user");
    throw SqlError(problem.state(), "the change would break view {}: {}", entry.first.dotted(), problem.what());
  }
}

void ModelEditor::notice(const std::string& text) const {
  request.session().notify(Severity::Notice, {SqlState::Success, "{}", text});
}

void ModelEditor::skip_or_throw(bool lenient, const SqlError& error) const {
  if (!lenient) throw SqlError(error);
  notice(fmt::format("{}, skipping", error.what()));
}

void ModelEditor::require_admin(std::string_view action) const {
  if (user().admin) return;
  throw SqlError(SqlState::InsufficientPrivilege, "permission denied to {}", action).with_hint("Only an admin may.");
}

void ModelEditor::require_owner(const Table& table) const {
  if (user().owns(table.view ? table.view->definition.owner : "")) return;
  throw SqlError(SqlState::InsufficientPrivilege, "must be owner of {} {}", noun_of(table), table.name);
}

std::string ModelEditor::role(const std::string& name, bool may_be_public) const {
  std::string named = name;
  if (name == kCurrentUser) named = user().name;
  if (name == kSessionUser) named = request.connection().session_user;
  if (model().roles.contains(named) || is_builtin_role(named) || (may_be_public && named == kPublic)) return named;
  throw SqlError(SqlState::UndefinedObject, "role {} does not exist", quoted(named));
}

std::set<std::string> ModelEditor::roles(const std::vector<std::string>& names, bool may_be_public) const {
  std::set<std::string> found;
  for (const std::string& name : names) found.insert(role(name, may_be_public));
  return found;
}

std::string ModelEditor::owner(const std::string& name) const {
  // An admin whom only the directory knows has no role that would keep their rights.
  if (name == kCurrentUser && user().admin && !config().find_role(user().name)) return "";
  std::string named = role(name);
  if (is_builtin_role(named)) throw SqlError(SqlState::InsufficientPrivilege, "role {} cannot own anything", named);
  if (!user().owns(named)) throw SqlError(SqlState::InsufficientPrivilege, "must be member of role {}", quoted(named));
  return named;
}

TablePtr ModelEditor::find_any(const RelationName& name) const {
  const Schema* holder = catalog().find_schema(name.schema);
  if (holder == nullptr) return nullptr;
  const auto found = holder->tables.find(name.name);
  return found != holder->tables.end() ? found->second : nullptr;
}

TablePtr ModelEditor::table(const TableName& name) const {
  TablePtr found = resolve_table(name, names());
  if (found->kind == TableKind::System || found->kind == TableKind::Temporary)
    throw unsupported("defining anything on a system or temporary table");
  if (found->name == kEveryName) throw unsupported("defining anything on a table named *");
  return found;
}

const Schema* ModelEditor::schema(const std::string& name) const {
  const Schema* found = catalog().find_schema(name);
  if (found != nullptr ? names().has_schema(name) : name == "public") return found;
  if (names().has_schema(name))
    throw SqlError(SqlState::InsufficientPrivilege, "permission denied for schema {}", name);
  throw SqlError(SqlState::InvalidSchemaName, "schema {} does not exist", quoted(name));
}

LiteralStyle ModelEditor::style() const {
  const EvalContext& session = request.evaluation();
  return {session.time_zone != nullptr ? session.time_zone->name() : "", session.date_order == DateOrder::Dmy};
}

std::string ModelEditor::qualified(std::string sql, std::vector<TableReference> references) {
  std::sort(references.begin(), references.end(),
            [](const auto& left, const auto& right) { return left.offset > right.offset; });
  std::size_t last = sql.size();
  for (const TableReference& reference : references) {
    if (reference.table->kind == TableKind::Temporary)
      throw SqlError(SqlState::FeatureNotSupported, "a view or policy must not use temporary tables");
    if (std::exchange(last, reference.offset) == reference.offset) continue;
    if (is_native(*reference.table)) add_column_definitions(sql, reference);
    if (!reference.qualified) sql.insert(reference.offset, quote_identifier(reference.table->schema) + '.');
  }
  return sql;
}

void ModelEditor::require_unread_by_policies(const std::set<RelationName>& relations, const std::string& what) const {
  for (const ProtectionStatus& status : protection_statuses(names())) {
    const auto is_among = [&](const RelationName& name) { return relations.contains(name); };
    if (is_among(status.table) || std::none_of(status.dependencies.begin(), status.dependencies.end(), is_among))
      continue;
    SqlError error(SqlState::DependentObjectsStillExist, "a policy or mask depends on {}", what);
    if (user().admin) error.with_detail(fmt::format("{} of table {} reads it.", status.name, status.table.dotted()));
    throw SqlError(error);
  }
}

void ModelEditor::drop_relations(std::set<RelationName> dropped, bool cascade, const std::string& what) {
  const std::vector<TablePtr> readers = add_readers(*this, dropped);
  if (!readers.empty() && !cascade) throw still_needed(what, listed(readers, *this, "{} depends on it"));
  for (const RelationName& name : dropped) {
    if (file().views.contains(name)) throw defined_in_file(user().admin ? "view " + name.dotted() : "a view");
  }
  require_unread_by_policies(dropped, what);
  if (!readers.empty()) notice(listed(readers, *this, "drop cascades to {}"));

  const auto has_dropped_key = [&](const auto& entry) { return dropped.contains(entry.first); };
  const auto is_on_dropped = [&](const Grant& grant) { return dropped.contains(grant.on); };
  std::erase_if(stored.views, has_dropped_key);
  std::erase_if(stored.protections, has_dropped_key);
  std::erase_if(stored.comments, [&](const auto& entry) { return dropped.contains(entry.first.relation); });
  for (auto& entry : stored.holdings) std::erase_if(entry.second.grants, is_on_dropped);
}

}  // namespace sluice
