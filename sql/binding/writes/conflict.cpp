// ON CONFLICT. PostgreSQL can resolve it itself. Otherwise the proposed rows are joined with the table.

#include <algorithm>

#include "functions/registry.h"
#include "sql/binding/expressions/expressions.h"
#include "sql/binding/model/access.h"
#include "sql/binding/writes/writes.h"
#include "sql/write_dialect.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

bool is_key(const Index& index) { return index.unique || index.primary || index.constraint_oid != 0; }

std::vector<int> inferred_columns(const Table& table, const PgQuery__InferClause& infer) {
  if (infer.where_clause != nullptr) throw unsupported("ON CONFLICT on a partial index").at(infer.location);
  std::vector<int> columns;
  for (const Node* node : Nodes(infer.index_elems, infer.n_index_elems)) {
    const PgQuery__IndexElem& element = *node->index_elem;
    if (element.expr != nullptr || element.n_collation > 0 || element.n_opclass > 0)
      throw unsupported("ON CONFLICT on an expression, collation or operator class").at(infer.location);
    const std::optional<int> position = table.position_of(element.name);
    if (!position)
      throw SqlError(SqlState::UndefinedColumn, "column {} does not exist", quoted(element.name)).at(infer.location);
    columns.push_back(*position);
  }
  return columns;
}

const Index& named_key(const Table& table, const PgQuery__InferClause& infer) {
  if (pg::given(infer.conname)) {
    for (const Index& index : table.indexes) {
      if (index.constraint_oid != 0 && index.name == infer.conname) return index;
    }
    throw SqlError(SqlState::UndefinedObject, "constraint {} for table {} does not exist", quoted(infer.conname),
                   quoted(table.name));
  }
  const std::vector<int> columns = inferred_columns(table, infer);
  for (const Index& index : table.indexes) {
    if (is_key(index) &&
        std::is_permutation(columns.begin(), columns.end(), index.columns.begin(), index.columns.end()))
      return index;
  }
  throw SqlError(SqlState::InvalidColumnReference,
                 "there is no unique or exclusion constraint matching the ON CONFLICT specification");
}

class ConflictBinder {
 public:
  ConflictBinder(WriteBinding& state, Scope& scope, const PgQuery__InsertStmt& node, const NewRow& row)
      : state_(state),
        binding_(state.binding),
        scope_(scope),
        table_(*state.table),
        relation_(*node.relation),
        clause_(*node.on_conflict_clause),
        row_(row),
        conflict_(state.write.conflict.emplace()) {}

  Plan bind(Plan proposed) {
    conflict_.updates = clause_.action == PG_QUERY__ON_CONFLICT_ACTION__ONCONFLICT_UPDATE;
    find_keys();
    const bool source_is_able = write_dialect(table_) == WriteDialect::Postgres &&
                                (!conflict_.updates || binding_.context.names.user().reads_freely(table_));
    if (source_is_able && state_.conflicts == ConflictsResolved::BySourceIfAble) {
      leave_to_source();
      return proposed;
    }
    // The first of several rows with one key wins, and a join keeps no order.
    const Column number = binding_.columns.make(types::Int8, "row number");
    Plan plan = make_plan(Window{{}, {}, {{number, functions_named("row_number").front()}}}, {std::move(proposed)});
    plan = conflict_.updates ? with_existing_rows(plan) : with_taken_keys(plan);
    return make_plan(Sort{{{number}}}, {plan});
  }

 private:
  // A key that the source completes cannot be looked for. If it is taken, the source reports that.
  void add_key(const Index& index) {
    std::vector<std::size_t> places;
    for (const int column : index.columns) {
      const std::vector<WrittenColumn>& given = state_.write.inserted;
      const auto found = std::ranges::find_if(given, [&](const WrittenColumn& it) { return it.column == column; });
      if (found == given.end()) return;
      places.push_back(found->place.value_or(0));
    }
    indexes_.push_back(&index);
    conflict_.keys.push_back(std::move(places));
  }

  void find_keys() {
    if (clause_.infer != nullptr) {
      const Index& key = named_key(table_, *clause_.infer);
      named_ = key.columns;
      require_right_on(state_, Right::Select, named_);
      state_.has_read_columns = true;
      return add_key(key);
    }
    if (conflict_.updates) {
      throw SqlError(SqlState::SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name")
          .with_hint("For example, ON CONFLICT (column_name).")
          .at(clause_.location);
    }
    for (const Index& index : table_.indexes) {
      if (is_key(index)) add_key(index);
    }
  }

  Expr same_key(std::size_t key, const std::vector<Column>& stored) const {
    std::vector<Expr> terms;
    for (const int column : indexes_[key]->columns) {
      const Expr proposed = state_.places[conflict_.keys[key][terms.size()]].value.expr;
      terms.push_back(comparison(CompareOp::Equal, proposed, column_ref(stored[column])));
    }
    return conjunction(terms);
  }

  Plan with_taken_keys(Plan plan) {
    std::vector<Expr> taken;
    for (std::size_t key = 0; key < indexes_.size(); ++key) {
      const Plan scan = scan_target(state_, state_.table, relation_).plan;
      const Column& stored = scan->output[indexes_[key]->columns.front()];
      taken.push_back(negation(is_null(column_ref(stored))));
      plan = joined(JoinKind::Left, plan, scan, same_key(key, scan->output));
    }
    conflict_.found = state_.place(disjunction(taken));
    conflict_.wanted = state_.place(boolean(false));
    return plan;
  }

  void show_excluded(Relation excluded) {
    excluded.name = "excluded";
    excluded.aliased = true;
    scope_.visible.push_back(add_relation(scope_, std::move(excluded), nullptr).names.front());
  }

  Expr bind_update_condition() {
    const Override clause(scope_.clause, Clause::JoinCondition);
    return clause_.where_clause != nullptr ? bind_condition(scope_, *clause_.where_clause, "WHERE") : nullptr;
  }

  void leave_to_source() {
    BoundConflict::AtSource& resolved = conflict_.at_source.emplace(BoundConflict::AtSource{named_});
    if (!conflict_.updates) return;
    const FromItem existing = add_relation(scope_, scan_target(state_, state_.table, relation_), relation_.alias);
    const Relation excluded = scan_target(state_, state_.table, relation_);
    scope_.visible = existing.names;
    show_excluded(excluded);
    resolved.existing = existing.plan;
    resolved.excluded = excluded.plan;
    resolved.assignments = bind_assignments(state_, scope_, {clause_.target_list, clause_.n_target_list});
    resolved.condition = bind_update_condition();
  }

  Relation proposed_relation(const Plan& proposed) {
    Relation relation{{}, {}, proposed};
    for (const TableColumn& column : table_.columns) {
      Expr value = row_[relation.columns.size()];
      if (!value) {
        value = column_ref(binding_.columns.make(column.type, column.name));
        binding_.forbidden.emplace(
            value->index, unsupported(fmt::format("reading the default of {} from EXCLUDED", quoted(column.name))));
      }
      relation.columns.push_back({column.name, {value}});
    }
    return relation;
  }

  Plan with_existing_rows(const Plan& proposed) {
    const Nodes targets(clause_.target_list, clause_.n_target_list);
    const ChangedTable target =
        bind_changed_table(state_, scope_, relation_, Right::Update, assigned_columns(table_, targets));
    show_excluded(proposed_relation(proposed));
    const std::vector<ColumnAssignment> assignments = bind_assignments(state_, scope_, targets);
    const Expr condition = bind_update_condition();

    const Column present = binding_.columns.make(types::Bool, "found");
    const Expr found = negation(is_null(column_ref(present)));
    const Expr holds = coalesce({condition ? condition : boolean(true), boolean(false)}, types::Bool);
    const Column wanted = binding_.columns.make(types::Bool, "wanted");
    Plan plan = joined(JoinKind::Left, proposed, extended(target.item.plan, {{present, boolean(true)}}),
                       indexes_.empty() ? boolean(false) : same_key(0, target.stored));
    plan = extended(plan, {{wanted, case_when({found, holds, boolean(false)}, types::Bool)}});
    conflict_.found = state_.place(found);
    conflict_.wanted = state_.place(column_ref(wanted));
    const NewRow row = place_assignments(state_, scope_, plan, target, assignments, column_ref(wanted));
    if (const Expr check = policy_check(state_, Right::Update, row)) {
      std::optional<std::size_t>& allowed = state_.write.allowed;
      const Expr of_insert = allowed ? state_.places[*allowed].value.expr : boolean(true);
      allowed =
          state_.place(conjunction({of_insert, case_when({column_ref(wanted), check, boolean(true)}, types::Bool)}));
    }
    if (state_.checks_stored_rows) throw unsupported("ON CONFLICT DO UPDATE under a policy that reads a default");
    place_identity(state_, plan, target);
    return plan;
  }

  WriteBinding& state_;
  Binding& binding_;
  Scope& scope_;
  const Table& table_;
  const PgQuery__RangeVar& relation_;
  const PgQuery__OnConflictClause& clause_;
  const NewRow& row_;
  BoundConflict& conflict_;
  std::vector<int> named_;
  std::vector<const Index*> indexes_;  // one for each of the conflict's keys
};

}  // namespace

Plan bind_conflict(WriteBinding& state, Scope& scope, const PgQuery__InsertStmt& node, Plan proposed,
                   const NewRow& row) {
  return ConflictBinder(state, scope, node, row).bind(std::move(proposed));
}

}  // namespace sluice::binding
