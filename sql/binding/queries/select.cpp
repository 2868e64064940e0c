#include <algorithm>
#include <utility>

#include "sql/binding/deferred_calls.h"
#include "sql/binding/expressions/expressions.h"
#include "sql/binding/queries/aggregation.h"
#include "sql/binding/queries/queries.h"
#include "sql/binding/queries/select_list.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/comparisons.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

struct OrderItem {
  std::size_t target;
  bool descending = false;
  bool nulls_first = false;
};

// Binds what follows the FROM clause of one SELECT, and stacks its operators in SQL's order.
class SelectBinder {
 public:
  SelectBinder(Scope& scope, const PgQuery__SelectStmt& node, SelectList list)
      : scope_(scope), node_(node), list_(std::move(list)) {}

  Subquery bind(const Plan& from, SelectOptions options = {}) {
    Plan plan = bind_where(scope_, from, node_.where_clause);
    Expr having = bind_having();
    bind_order();
    GroupBy group = bind_group_by(scope_, list_, node_);
    bind_distinct();
    Limit limit = bind_limit();
    check_named_windows(scope_);
    for (Target& target : list_.targets) {
      if (!options.keep_unknown) target.value = resolve_unknown(scope_.binding, target.value);
    }

    plan = with_presence_marks(scope_, plan);
    if (node_.n_group_clause > 0 || having || !scope_.aggregates.empty() || !scope_.groupings.empty()) {
      plan = with_aggregation(scope_, plan, std::move(group), list_.targets, having);
    }
    if (having) plan = above(scope_, plan, Filter{having});
    return finish(with_windows(scope_, plan), std::move(limit));
  }

 private:
  bool is_plain_distinct() const {
    return node_.n_distinct_clause > 0 && node_.distinct_clause[0]->node_case == PG_QUERY__NODE__NODE__NOT_SET;
  }

  Expr bind_having() {
    if (node_.having_clause == nullptr) return nullptr;
    const Override clause(scope_.clause, Clause::Having);
    return bind_condition(scope_, *node_.having_clause, "HAVING");
  }

  bool is_ordered_by(std::size_t target) const {
    return std::ranges::any_of(order_, [&](const OrderItem& item) { return item.target == target; });
  }

  void bind_order() {
    const Override clause(scope_.clause, Clause::OrderBy);
    for (const Node* item : Nodes(node_.sort_clause, node_.n_sort_clause)) {
      const std::size_t target = list_.resolve(*item->sort_by->node);
      const SortOperand key = sort_operand(scope_, list_.targets[target].value, *item->sort_by);
      if (!is_ordered_by(target)) order_.push_back({target, key.descending, key.nulls_first});
    }
    if (node_.op != PG_QUERY__SET_OPERATION__SETOP_NONE && list_.targets.size() > list_.shown) {
      throw SqlError(SqlState::FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause")
          .with_detail("Only result column names can be used, not expressions or functions.")
          .at(list_.targets[list_.shown].value.offset);
    }
  }

  void bind_distinct() {
    if (node_.n_distinct_clause == 0) return;
    if (!is_plain_distinct()) return bind_distinct_on();
    for (const OrderItem& item : order_) {
      if (item.target < list_.shown) continue;
      throw SqlError(SqlState::InvalidColumnReference,
                     "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
          .at(list_.targets[item.target].value.offset);
    }
    list_.targets.resize(list_.shown);
    for (Target& target : list_.targets) {
      target.value = resolve_unknown(scope_.binding, target.value);
      require_equality(target.value);
    }
  }

  // ORDER BY must begin with the DISTINCT ON expressions, or have no others.
  void bind_distinct_on() {
    const Override clause(scope_.clause, Clause::DistinctOn);
    const auto is_key = [&](const OrderItem& item) {
      return std::ranges::find(distinct_on_, item.target) != distinct_on_.end();
    };
    std::vector<int> offsets;
    for (const Node* item : Nodes(node_.distinct_clause, node_.n_distinct_clause)) {
      const std::size_t target = list_.resolve(*item);
      require_equality(list_.targets[target].value);
      if (is_key({target})) continue;
      distinct_on_.push_back(target);
      offsets.push_back(item->node_case == PG_QUERY__NODE__NODE_COLUMN_REF ? item->column_ref->location
                                                                           : list_.targets[target].value.offset);
    }
    const auto other = std::ranges::find_if_not(order_, is_key);
    for (std::size_t index = 0; other != order_.end() && index < distinct_on_.size(); ++index) {
      if (std::any_of(order_.begin(), other, [&](const OrderItem& item) { return item.target == distinct_on_[index]; }))
        continue;
      throw SqlError(SqlState::InvalidColumnReference,
                     "SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
          .at(offsets[index]);
    }
  }

  Expr bind_row_count(const Node* node, Clause clause) {
    if (node == nullptr) return nullptr;
    const Operand count =
        coerce_for(scope_.binding, bind_in_clause(scope_, *node, clause), types::Int8, clause_name(clause));
    if (scope_.reads_input(count.expr)) {
      throw SqlError(SqlState::InvalidColumnReference, "argument of {} must not contain variables", clause_name(clause))
          .at(count.offset);
    }
    return count.expr;
  }

  bool with_ties() const { return node_.limit_option == PG_QUERY__LIMIT_OPTION__LIMIT_OPTION_WITH_TIES; }

  Limit bind_limit() {
    const Expr offset = bind_row_count(node_.limit_offset, Clause::Offset);
    const Expr count = bind_row_count(node_.limit_count, Clause::Limit);
    if (with_ties() && count && count->kind == ExprKind::Constant && count->value.is_null()) {
      throw SqlError(SqlState::InvalidLimit, "row count cannot be null in FETCH FIRST ... WITH TIES clause");
    }
    return {count, offset};
  }

  Column column_at(std::size_t target) const { return column_of(list_.targets[target].value.expr); }

  std::vector<SortKey> sort_keys() const {
    std::vector<SortKey> keys;
    keys.reserve(order_.size());
    for (const OrderItem& item : order_) keys.push_back({column_at(item.target), item.descending, item.nulls_first});
    return keys;
  }

  // The targets that ORDER BY and DISTINCT ON read.
  std::vector<std::size_t> key_targets() const {
    std::vector<std::size_t> targets = distinct_on_;
    for (const OrderItem& item : order_) targets.push_back(item.target);
    return targets;
  }

  // Set-returning functions run after ORDER BY and DISTINCT ON, unless these read their results.
  bool orders_before_expanding() const {
    if (order_.empty() || scope_.deferred.empty() || is_plain_distinct()) return false;
    const std::vector<std::size_t> keys = key_targets();
    return std::ranges::none_of(keys, [&](std::size_t target) {
      return scope_.find_call(list_.targets[target].value.expr, CallKind::SetReturning) != nullptr;
    });
  }

  Plan with_key_columns(const Plan& plan) {
    ColumnMaker keys(scope_, plan);
    for (const std::size_t target : key_targets()) {
      Expr& value = list_.targets[target].value.expr;
      value = column_ref(keys.column_for(value));
    }
    return keys.plan();
  }

  Plan with_order(Plan plan) const {
    if (!order_.empty()) plan = make_plan(Sort{sort_keys()}, {plan});
    if (distinct_on_.empty()) return plan;
    DistinctOn distinct;
    for (const std::size_t target : distinct_on_) distinct.keys.push_back(column_at(target));
    return make_plan(std::move(distinct), {plan});
  }

  Subquery finish(Plan plan, Limit limit) {
    const bool ordered = orders_before_expanding();
    if (ordered) plan = with_order(with_key_columns(plan));
    Subquery query = project_targets(scope_, plan, list_.targets);
    list_.targets = query.targets;
    plan = is_plain_distinct() ? distinct_rows(query.plan, query.plan->output) : query.plan;
    if (!ordered) plan = with_order(plan);
    if (with_ties()) limit.ties = sort_keys();
    if (limit.count || limit.offset) plan = make_plan(std::move(limit), {plan});
    query.targets.resize(list_.shown);
    return project_targets(scope_, plan, std::move(query.targets));
  }

  Scope& scope_;
  const PgQuery__SelectStmt& node_;
  SelectList list_;
  std::vector<OrderItem> order_;
  std::vector<std::size_t> distinct_on_;
};

// VALUES and set operations have only ORDER BY and LIMIT, which see their columns.
Subquery sort_and_limit(Binding& binding, Scope* parent, const PgQuery__SelectStmt& node, Subquery query) {
  if (node.n_sort_clause == 0 && node.limit_count == nullptr && node.limit_offset == nullptr) return query;
  Scope scope(binding, parent);
  scope.visible =
      add_relation(scope, {node.n_values_lists > 0 ? "*VALUES*" : "", query.targets, query.plan}, nullptr).names;
  return SelectBinder(scope, node, SelectList(scope, query.targets)).bind(query.plan);
}

Subquery bind_body(Binding& binding, Scope* parent, const PgQuery__SelectStmt& node, SelectOptions options) {
  if (node.op != PG_QUERY__SET_OPERATION__SETOP_NONE) {
    const bool may_recur = options.recursive != nullptr && node.op == PG_QUERY__SET_OPERATION__SETOP_UNION;
    return sort_and_limit(binding, parent, node,
                          may_recur ? bind_recursive_union(binding, parent, node, *options.recursive)
                                    : bind_set_operation(binding, parent, node));
  }
  if (node.n_values_lists > 0) {
    return sort_and_limit(binding, parent, node,
                          bind_values(binding, parent, {node.values_lists, node.n_values_lists}));
  }
  Scope scope(binding, parent);
  const Plan from = bind_from_clause(scope, {node.from_clause, node.n_from_clause});
  binding.hints.add_block(node.n_target_list > 0 ? node.target_list[0]->res_target->location : -1, scope.named_items);
  scope.named_windows = {node.window_clause, node.n_window_clause};
  scope.matches_subqueries = node.n_group_clause > 0 || node.n_distinct_clause > 0;
  SelectList list(scope, Nodes(node.target_list, node.n_target_list));
  if (const Relation* last_round = scope.last_round();
      last_round != nullptr && last_round->last_round_of == options.step_of) {
    list.show(last_round->hidden_columns);
    options.step_of->added_columns_passed = true;
  }
  return SelectBinder(scope, node, std::move(list)).bind(from, options);
}

}  // namespace

Subquery bind_select(Binding& binding, Scope* parent, const PgQuery__SelectStmt& node, SelectOptions options) {
  if (node.n_locking_clause > 0) throw unsupported("FOR UPDATE or FOR SHARE");
  if (node.into_clause != nullptr && node.into_clause != binding.allowed_into) {
    throw SqlError(SqlState::SyntaxError, "SELECT ... INTO is not allowed here").at(node.into_clause->rel->location);
  }
  if (node.with_clause == nullptr) return bind_body(binding, parent, node, options);
  Scope scope(binding, parent);
  bind_with_clause(scope, node.with_clause);
  Subquery query = bind_body(binding, &scope, node, options);
  query.plan = with_common_tables(scope, query.plan);
  return query;
}

Plan bind_where(Scope& scope, Plan plan, const Node* where) {
  if (where == nullptr) return plan;
  const Override clause(scope.clause, Clause::Where);
  const Override matching(scope.matches_subqueries, false);
  return above(scope, std::move(plan), Filter{bind_condition(scope, *where, "WHERE")});
}

Subquery project_targets(Scope& scope, const Plan& plan, std::vector<Target> targets) {
  ColumnSet passable = ids_of(plan->output);
  Project project;
  for (Target& target : targets) {
    if (target.value.is_unknown()) continue;
    const Expr value = target.value.expr;
    const bool passed = value->kind == ExprKind::Column && passable.erase(value->index) > 0;
    project.columns.push_back(
        {passed ? column_of(value) : scope.binding.columns.make(value->type, target.name), value});
    target.value = target.value.with(column_ref(project.columns.back().column));
  }
  const auto is_passed = [](const Assignment& assignment, Column input) { return assignment.column == input; };
  if (std::ranges::equal(project.columns, plan->output, is_passed)) {
    return {plan, std::move(targets)};
  }
  return {above(scope, plan, std::move(project)), std::move(targets)};
}

}  // namespace sluice::binding
