#include "sql/views.h"

#include <algorithm>
#include <set>
#include <utility>

#include "catalog/view.h"
#include "sql/binding/model/access.h"
#include "sql/binding/model/stored_sql.h"
#include "sql/binding/queries/queries.h"

namespace sluice {
namespace binding {
namespace {

const Target& target_named(const std::vector<Target>& targets, const std::string& name) {
  const auto is_named = [&](const Target& target) { return target.name == name; };
  const auto found = std::ranges::find_if(targets, is_named);
  if (found == targets.end()) throw SqlError(SqlState::UndefinedColumn, "column {} does not exist", quoted(name));
  if (std::any_of(found + 1, targets.end(), is_named))
    throw SqlError(SqlState::AmbiguousColumn, "column reference {} is ambiguous", quoted(name));
  return *found;
}

// Columns that are picked by name keep a view as it was made when `*` has come to stand for more.
std::vector<Target> view_targets(const std::vector<ViewColumn>& columns, std::vector<Target> targets) {
  if (!columns.empty() && !columns.front().from.empty()) {
    std::vector<Target> picked;
    for (const ViewColumn& column : columns) picked.push_back(target_named(targets, column.from));
    targets = std::move(picked);
  }
  if (columns.size() > targets.size())
    throw SqlError(SqlState::SyntaxError, "CREATE VIEW specifies more column names than columns");
  for (std::size_t index = 0; index < columns.size(); ++index) targets[index].name = columns[index].name;
  return targets;
}

Subquery bind_definition(Binding& binding, const ViewDefinition& view, const QueryStatement& query) {
  Subquery bound = bind_select(binding, nullptr, *query.syntax->select_stmt);
  bound.targets = view_targets(view.columns, std::move(bound.targets));
  return bound;
}

// The reason may name what only the view's owner is to know of.
SqlError unreadable(Binding& binding, const Table& view, const SqlError& reason) {
  if (reason.state() == SqlState::StatementTooComplex || reason.state() == SqlState::QueryCanceled)
    return SqlError(reason.state(), "{}", reason.what()).with_detail(reason.detail());
  if (binding.session_user().owns(view.view->definition.owner)) {
    return SqlError(reason.state(), "{}", reason.what())
        .with_detail(fmt::format("In the definition of view {}.{}.", view.schema, view.name));
  }
  if (reason.state() == SqlState::InsufficientPrivilege)
    return {reason.state(), "permission denied for a table that view {} reads", view.name};
  return SqlError(reason.state(), "view {} cannot be read", quoted(view.name))
      .with_hint("Its owner finds the reason in sys.views.");
}

Subquery bind_as_owner(Binding& binding, const Table& view, int offset) {
  if (view.view->problem) throw SqlError(*view.view->problem);
  const ViewDefinition& definition = view.view->definition;
  const QueryStatement query = stored_query(definition.sql);
  const NameResolver& session = binding.outermost().context.names;
  NestedBinding inner(binding, session.as_role(definition.security_invoker ? session.user().name : definition.owner),
                      definition.sql, definition.style, query.hints, offset);
  return bind_definition(*inner, definition, query);
}

Binding describing(const BindContext& context, const ReferenceVisitor& visit) {
  Binding binding(context, {}, nullptr);
  binding.describes = &visit;
  return binding;
}

}  // namespace

Relation expand_view(Binding& binding, const TablePtr& view, int offset) {
  Subquery query;
  try {
    query = bind_as_owner(binding, *view, offset);
  } catch (const SqlError& error) {
    throw unreadable(binding, *view, error).at(offset);
  }
  Relation relation{view->name, {}, query.plan, view};
  // The reader of a materialised view meets no row but those that it stores.
  const ViewDefinition& definition = view->view->definition;
  const bool hides_rows = definition.materialized && !binding.session_user().owns(definition.owner);
  if (definition.security_barrier || hides_rows) relation.plan = behind_barrier(relation.plan);
  for (const Target& target : query.targets) {
    const int number = static_cast<int>(relation.columns.size()) + 1;
    relation.columns.push_back({target.name, {column_ref(column_of(target.value.expr))}, view->oid, number});
  }
  return relation;
}

}  // namespace binding

BoundQuery bind_view_query(const TablePtr& view, const BindContext& context) {
  binding::Binding state(context, {}, nullptr);
  const binding::Relation relation = binding::expand_view(state, view, -1);
  return state.finish({relation.plan, relation.columns});
}

std::vector<TableColumn> describe_view(const ViewDefinition& view, const BindContext& context,
                                       const ReferenceVisitor& visit) {
  const EvalContext evaluation = binding::with_style(context.evaluation, view.style, context.names);
  const BindContext styled{context.names, evaluation};
  binding::Binding state = binding::describing(styled, visit);
  std::vector<TableColumn> columns;
  for (const binding::Target& target : binding::bind_definition(state, view, binding::stored_query(view.sql)).targets) {
    TableColumn& column = columns.emplace_back();
    column.name = target.name;
    column.type = target.value.type();
  }
  return columns;
}

void check_column_names(std::span<const TableColumn> columns) {
  std::set<std::string_view> names;
  for (const TableColumn& column : columns) {
    if (!names.insert(column.name).second)
      throw SqlError(SqlState::DuplicateColumn, "column {} specified more than once", quoted(column.name));
  }
}

void check_row_expression(const std::string& sql, const LiteralStyle& style, const TablePtr& table,
                          const TableColumn* column, const BindContext& context, const ReferenceVisitor& visit) {
  constexpr std::size_t kPrefix = binding::kExpressionPrefix.size();
  const ReferenceVisitor shifted = [&](TableReference reference) {
    reference.offset -= kPrefix;
    visit(reference);
  };
  const EvalContext evaluation = binding::with_style(context.evaluation, style, context.names);
  const BindContext styled{context.names, evaluation};
  binding::Binding state = binding::describing(styled, shifted);
  try {
    binding::bind_row_expression(state, sql, binding::scan_relation(state, table, table->name, -1), column);
  } catch (const SqlError& error) {
    throw moved(error, -static_cast<int>(kPrefix));
  }
}

SqlError moved(const SqlError& error, std::optional<int> distance) {
  SqlError copy(error.state(), "{}", error.what());
  copy.with_detail(error.detail()).with_hint(error.hint());
  if (distance && error.offset() >= 0) copy.at(std::max(error.offset() + *distance, 0));
  return copy;
}

}  // namespace sluice
