#include <algorithm>
#include <utility>

#include "sql/binding/queries/queries.h"
#include "sql/parsing/nesting.h"

namespace sluice::binding {
namespace {

using State = CommonTable::State;

void bind_definition(Scope& scope, CommonTable& table) {
  const PgQuery__CommonTableExpr& node = *table.syntax;
  if (node.ctequery->node_case != PG_QUERY__NODE__NODE_SELECT_STMT) {
    throw unsupported("a data-modifying statement in WITH").at(node.location);
  }
  table.state = State::Binding;
  const std::size_t mark = scope.binding.hints.mark();
  const CommonTable* const outer = std::exchange(scope.current_table, &table);
  table.query = bind_select(scope.binding, &scope, *node.ctequery->select_stmt,
                            {.recursive = scope.recursive ? &table : nullptr});
  scope.current_table = outer;
  if (table.references.empty() && (node.search_clause != nullptr || node.cycle_clause != nullptr)) {
    throw SqlError(SqlState::SyntaxError, "WITH query is not recursive").at(node.location);
  }
  apply_column_names(node, table.query.targets);
  table.state = State::Bound;
  table.tables = scope.binding.hints.tables_since(mark);
  table.handle = scope.binding.columns.next_handle();
  table.references.clear();
  scope.bound_tables.push_back(&table);
}

// Under RECURSIVE a query may read one that is written later, which is then bound first.
void prepare_for_reference(Scope& scope, CommonTable& table, int offset) {
  if (table.state == State::Unbound) bind_definition(scope, table);
  if (table.state == State::Bound) return;
  if (scope.current_table != &table) {
    throw SqlError(SqlState::FeatureNotSupported, "mutual recursion between WITH items is not implemented")
        .at(table.syntax->location);
  }
  if (table.state == State::Binding) {
    throw SqlError(SqlState::InvalidRecursion,
                   "recursive query {} does not have the form non-recursive-term UNION [ALL] recursive-term",
                   quoted(table.syntax->ctename))
        .at(table.syntax->location);
  }
  if (table.state == State::BindingSeed) throw misplaced_reference(table, "within its non-recursive term", offset);
  if (!table.references.empty()) throw misplaced_reference(table, "more than once", offset);
}

Relation scan(Binding& binding, CommonTable& table, int offset) {
  table.references.push_back(offset);
  binding.hints.add_common_table_reference(offset, table.tables);
  SharedScan shared{table.handle, {}, {}};
  std::vector<Target> targets = table.query.targets;
  for (Target& target : targets) {
    shared.shared_columns.push_back(column_of(target.value.expr));
    shared.columns.push_back(binding.columns.make(target.value.type(), target.name));
    target.value = {column_ref(shared.columns.back())};
  }
  Relation relation{table.syntax->ctename, std::move(targets), make_plan(std::move(shared))};
  if (table.state == State::BindingStep) {
    relation.last_round_of = &table;
    relation.hide_last_columns(table.added_columns);
  }
  return relation;
}

}  // namespace

void apply_column_names(const PgQuery__CommonTableExpr& node, std::vector<Target>& targets) {
  if (node.n_aliascolnames > targets.size()) {
    throw SqlError(SqlState::InvalidColumnReference, "WITH query {} has {} columns available but {} columns specified",
                   quoted(node.ctename), targets.size(), node.n_aliascolnames)
        .at(node.location);
  }
  for (std::size_t index = 0; index < node.n_aliascolnames; ++index)
    targets[index].name = node.aliascolnames[index]->string->sval;
}

void bind_with_clause(Scope& scope, const PgQuery__WithClause* clause) {
  if (clause == nullptr) return;
  if (clause->n_ctes > kMaxNesting) throw too_deeply_nested();
  scope.recursive = clause->recursive != 0;
  for (const pg::Node* item : pg::Nodes(clause->ctes, clause->n_ctes)) {
    const PgQuery__CommonTableExpr& node = *item->common_table_expr;
    for (const CommonTable& earlier : scope.common_tables) {
      if (std::string_view(earlier.syntax->ctename) != node.ctename) continue;
      throw SqlError(SqlState::DuplicateAlias, "WITH query name {} specified more than once", quoted(node.ctename))
          .at(node.location);
    }
    scope.common_tables.push_back({&node});
  }
  for (CommonTable& table : scope.common_tables) {
    if (table.state == State::Unbound) bind_definition(scope, table);
  }
}

Plan with_common_tables(const Scope& scope, Plan body) {
  for (auto table = scope.bound_tables.rbegin(); table != scope.bound_tables.rend(); ++table) {
    if ((*table)->references.empty()) continue;
    const PgQuery__CommonTableExpr& node = *(*table)->syntax;
    const bool materialized = node.ctematerialized == PG_QUERY__CTEMATERIALIZE__CTEMaterializeAlways;
    body = make_plan(With{(*table)->handle, node.ctename, materialized}, {(*table)->query.plan, body});
  }
  return body;
}

std::optional<Relation> scan_common_table(Scope& scope, std::string_view name, int offset) {
  for (Scope* level = &scope; level != nullptr; level = level->parent) {
    for (CommonTable& table : level->common_tables) {
      if (table.syntax->ctename != name || (!level->recursive && table.state != State::Bound)) continue;
      prepare_for_reference(*level, table, offset);

      return scan(scope.binding, table, offset);
    }
  }
  return std::nullopt;
}

}  // namespace sluice::binding
