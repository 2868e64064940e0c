#include <algorithm>
#include <utility>

#include "sql/binding/queries.h"
#include "sql/parsing/nesting.h"

namespace sluice::binding {
namespace {

using State = CommonTable::State;

SqlError misplaced_reference(const CommonTable& table, std::string_view where, int offset) {
  return SqlError(SqlState::InvalidRecursion, "recursive reference to query {} must not appear {}",
                  quoted(table.syntax->ctename), where)
      .at(offset);
}

void apply_column_names(const PgQuery__CommonTableExpr& node, std::vector<Target>& targets) {
  if (node.n_aliascolnames > targets.size()) {
    throw SqlError(SqlState::InvalidColumnReference, "WITH query {} has {} columns available but {} columns specified",
                   quoted(node.ctename), targets.size(), node.n_aliascolnames)
        .at(node.location);
  }
  for (std::size_t index = 0; index < node.n_aliascolnames; ++index)
    targets[index].name = node.aliascolnames[index]->string->sval;
}

void bind_definition(Scope& scope, CommonTable& table) {
  const PgQuery__CommonTableExpr& node = *table.syntax;
  if (node.ctequery->node_case != PG_QUERY__NODE__NODE_SELECT_STMT) {
    throw unsupported("a data-modifying statement in WITH").at(node.location);
  }
  table.state = State::Binding;
  const CommonTable* const outer = std::exchange(scope.current_table, &table);
  table.query = bind_select(scope.binding, &scope, *node.ctequery->select_stmt,
                            {.recursive = scope.recursive ? &table : nullptr});
  scope.current_table = outer;
  if (table.references.empty() && (node.search_clause != nullptr || node.cycle_clause != nullptr)) {
    throw SqlError(SqlState::SyntaxError, "WITH query is not recursive").at(node.location);
  }
  apply_column_names(node, table.query.targets);
  table.state = State::Bound;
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

Subquery scan(Binding& binding, CommonTable& table, int offset) {
  table.references.push_back(offset);
  SharedScan shared{table.handle, {}, {}};
  std::vector<Target> targets = table.query.targets;
  for (Target& target : targets) {
    shared.shared_columns.push_back(column_of(target.value.expr));
    shared.columns.push_back(binding.columns.make(target.value.type(), target.name));
    target.value = {column_ref(shared.columns.back())};
  }
  return {make_plan(std::move(shared)), std::move(targets)};
}

// Whether `plan` reads the last round, not counting its subqueries. Throws where rounds cannot be computed one by one.
bool check_step(const CommonTable& table, const Plan& plan) {
  if (const auto* shared = plan->as<SharedScan>()) return shared->handle == table.handle;
  const auto reads = std::find_if(plan->inputs.begin(), plan->inputs.end(),
                                  [&](const Plan& input) { return check_step(table, input); });
  if (reads == plan->inputs.end()) return false;
  const bool first = reads == plan->inputs.begin();
  const int offset = table.references.front();
  if (const auto* join = plan->as<Join>();
      join != nullptr && (join->kind == JoinKind::Full || (join->kind == JoinKind::Left && !first))) {
    throw misplaced_reference(table, "within an outer join", offset);
  }
  if (const auto* set = plan->as<SetOp>()) {
    if (set->kind == SetOpKind::Except && (set->all || !first))
      throw misplaced_reference(table, "within EXCEPT", offset);
    if (set->kind == SetOpKind::Intersect && set->all) throw misplaced_reference(table, "within INTERSECT", offset);
  }
  return true;
}

}  // namespace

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

std::optional<Subquery> scan_common_table(Scope& scope, std::string_view name, int offset) {
  for (Scope* level = &scope; level != nullptr; level = level->parent) {
    for (CommonTable& table : level->common_tables) {
      if (table.syntax->ctename != name || (!level->recursive && table.state != State::Bound)) continue;
      prepare_for_reference(*level, table, offset);
      if (table.state == State::BindingStep) scope.reads_own_recursion = true;
      return scan(scope.binding, table, offset);
    }
  }
  return std::nullopt;
}

void begin_recursive_step(Binding& binding, CommonTable& table, const Subquery& seed) {
  table.state = State::BindingStep;
  table.handle = binding.columns.next_handle();
  table.query.targets.clear();
  for (const Target& target : seed.targets) {
    table.query.targets.push_back({target.name, {column_ref(binding.columns.make(target.value.type(), target.name))}});
  }
  apply_column_names(*table.syntax, table.query.targets);
}

Subquery finish_recursion(Binding& /*binding*/, CommonTable& table, const Subquery& seed, const Subquery& step,
                          bool distinct) {
  if (!check_step(table, step.plan)) throw misplaced_reference(table, "within a subquery", table.references.front());
  if (table.syntax->search_clause != nullptr || table.syntax->cycle_clause != nullptr)
    throw unsupported("SEARCH or CYCLE");
  const struct {
    std::vector<Target> columns;
    Plan seed, step;
  } parts{table.query.targets, seed.plan, step.plan};
  Recursion recursion{table.handle, distinct, {}, {parts.seed->output, parts.step->output}};
  for (const Target& target : parts.columns) recursion.columns.push_back(column_of(target.value.expr));
  return {make_plan(std::move(recursion), {parts.seed, parts.step}), parts.columns};
}

}  // namespace sluice::binding
