#include "sql/binding/queries/aggregation.h"

#include <algorithm>
#include <utility>

#include "sql/binding/deferred_calls.h"

namespace sluice::binding {
namespace {

bool has_key(const GroupingSet& set, std::size_t key) {
  return std::ranges::find(set, static_cast<int>(key)) != set.end();
}

// Builds one Aggregate, and turns expressions over its input into expressions over its output.
class Grouper {
 public:
  Grouper(Scope& scope, const Plan& input, GroupBy group)
      : scope_(scope), input_(input), given_(ids_of(input->output)), sets_(std::move(group.sets)) {
    for (const Operand& key : group.keys) add_key(key.expr);
    written_keys_ = keys_.size();
  }

  // A constant is a key only where it is a whole target: the 1 of `x + 1` is not that of GROUP BY 1.
  Expr rewrite_target(const Expr& expr) {
    const auto key = std::ranges::find_if(keys_, [&](const Assignment& known) { return known.value == expr; });
    return key != keys_.end() && sets_.size() > 1 ? column_ref(key->column) : rewrite(expr);
  }

  Expr rewrite(const Expr& expr) {
    if (!expr || expr->kind == ExprKind::Constant) return expr;
    if (const std::optional<std::size_t> key = find_key(expr)) return column_ref(keys_[*key].column);
    if (expr->kind == ExprKind::Column)
      return given_.contains(expr->index) ? dependent_key(expr, /*in_subquery=*/false) : expr;
    const Expr outer = is_subquery(expr) ? rewrite_correlations(expr) : expr;
    std::vector<Expr> arguments = expr->arguments;
    const bool takes_varchar =
        expr->kind == ExprKind::Call || expr->kind == ExprKind::Compare || expr->kind == ExprKind::InList;
    for (Expr& argument : arguments) argument = rewrite(takes_varchar ? as_text_key(argument) : argument);
    return with_arguments(outer, std::move(arguments));
  }

  // It is read from the input, but must be the same throughout a group.
  void check_direct_argument(const Expr& argument) {
    const ColumnSet read = columns_read(rewrite(argument));
    for (std::size_t key = 0; key < keys_.size(); ++key) {
      if (read.contains(keys_[key].column.id) && !is_in_every_set(key))
        throw unsupported("a direct argument of an ordered-set aggregate that some grouping sets lack");
    }
  }

  void rewrite_all(std::vector<Expr>& expressions) {
    for (Expr& expr : expressions) expr = rewrite(expr);
  }

  Plan build() {
    ColumnMaker sort_columns(scope_, input_);
    Aggregate aggregate{keys_};
    for (const PendingAggregate& pending : scope_.aggregates) {
      aggregate.calls.push_back(pending.call);
      aggregate.calls.back().order = sort_columns.sort_keys(pending.order);
    }
    if (sets_.size() > 1) {
      aggregate.grouping_sets = sets_;
      aggregate.set_index = scope_.binding.columns.make(types::Int4, "grouping_set");
    }
    std::vector<Assignment> groupings;
    for (const PendingGrouping& grouping : scope_.groupings) {
      groupings.push_back({grouping.result, grouping_mask(grouping, aggregate.set_index)});
    }
    const Plan plan = make_plan(std::move(aggregate), {sort_columns.plan()});
    return groupings.empty() ? plan : extended(plan, groupings);
  }

 private:
  Column add_key(const Expr& value) {
    ColumnFactory& columns = scope_.binding.columns;
    const bool is_column = value->kind == ExprKind::Column;
    Column column = is_column ? column_of(value) : columns.make(value->type, "key");
    if (is_column && (sets_.size() > 1 || !given_.contains(column.id))) column = columns.copy_of(column);
    keys_.push_back({column, value});
    return column;
  }

  std::optional<std::size_t> find_key(const Expr& expr) const {
    for (std::size_t key = 0; key < keys_.size(); ++key) {
      if (same_expr(keys_[key].value, expr)) return key;
    }
    return std::nullopt;
  }

  // A varchar is passed for text without the cast that a key may have.
  Expr as_text_key(const Expr& argument) const {
    if (!argument->type.is(TypeId::Varchar) || find_key(argument)) return argument;
    const Expr text = cast(argument, types::Text.with_collation(argument->type.collation));
    return find_key(text) ? text : argument;
  }

  // Only a plain column can be a key inside a subquery.
  Expr rewrite_correlations(const Expr& expr) {
    Substitution substitution;
    for (const Column& column : outer_columns(expr->subquery)) {
      if (!given_.contains(column.id)) continue;
      const Expr reference = column_ref(column);
      const std::optional<std::size_t> key = find_key(reference);
      const Expr replacement = key ? column_ref(keys_[*key].column) : dependent_key(reference, /*in_subquery=*/true);
      if (replacement->index != column.id) substitution.emplace(column.id, replacement);
    }
    return substitution.empty() ? expr : substitute(expr, substitution);
  }

  bool is_in_every_set(std::size_t key) const {
    return std::ranges::all_of(sets_, [&](const GroupingSet& set) { return has_key(set, key); });
  }

  bool is_always_a_key(const Expr& column) const {
    const std::optional<std::size_t> key = find_key(column);
    return key && is_in_every_set(*key);
  }

  bool is_grouped_by_primary_key(const Relation& relation) const {
    return relation.table && std::ranges::any_of(relation.table->indexes, [&](const Index& index) {
             return index.primary && std::ranges::all_of(index.columns, [&](int position) {
                      const Target& key = relation.columns[static_cast<std::size_t>(position)];
                      const bool is_masked = key.column_number == 0;
                      return !is_masked && is_always_a_key(key.value.expr);
                    });
           });
  }

  // A column of a table whose primary key is grouped by has one value in each group, so it can be a key too.
  Expr dependent_key(const Expr& column, bool in_subquery) {
    const auto owns = [&](const auto& relation) { return ids_of(relation->plan->output).contains(column->index); };
    const auto relation = std::ranges::find_if(scope_.relations, owns);
    if (relation == scope_.relations.end() || !is_grouped_by_primary_key(**relation)) {
      throw ungrouped(relation == scope_.relations.end() ? nullptr : relation->get(), column, in_subquery);
    }
    for (GroupingSet& set : sets_) set.push_back(static_cast<int>(keys_.size()));
    return column_ref(add_key(column));
  }

  SqlError ungrouped(const Relation* relation, const Expr& column, bool in_subquery) const {
    std::string name = scope_.binding.columns.name_of(column->index);
    if (relation != nullptr) {
      const auto target = std::ranges::find_if(
          relation->columns, [&](const Target& known) { return same_expr(known.value.expr, column); });
      name = relation->name + '.' + (target == relation->columns.end() ? name : target->name);
    }
    const auto reference = std::ranges::find_if(scope_.references, [&](const ColumnReference& known) {
      return in_subquery ? known.from_subquery && same_expr(known.expr, column)
                         : contains(known.expr, [&](const Expr& part) { return part == column; });
    });
    const int offset = reference == scope_.references.end() ? -1 : reference->offset;
    if (in_subquery) {
      return SqlError(SqlState::GroupingError, "subquery uses ungrouped column {} from outer query", quoted(name))
          .at(offset);
    }
    return SqlError(SqlState::GroupingError,
                    "column {} must appear in the GROUP BY clause or be used in an aggregate function", quoted(name))
        .at(offset);
  }

  // GROUPING() has a bit for each argument, which is set where the row's grouping set lacks it.
  Expr grouping_mask(const PendingGrouping& grouping, Column set_index) const {
    std::vector<std::int64_t> masks(sets_.size());
    for (const Operand& argument : grouping.arguments) {
      const std::optional<std::size_t> key = find_key(argument.expr);
      if (!key || *key >= written_keys_) {
        throw SqlError(SqlState::GroupingError,
                       "arguments to GROUPING must be grouping expressions of the associated query level")
            .at(argument.offset);
      }
      for (std::size_t set = 0; set < sets_.size(); ++set)
        masks[set] = masks[set] * 2 + (has_key(sets_[set], *key) ? 0 : 1);
    }
    std::vector<Expr> branches;
    for (std::size_t set = 0; set + 1 < sets_.size(); ++set) {
      if (masks[set] == masks.back()) continue;
      branches.push_back(
          comparison(CompareOp::Equal, column_ref(set_index), int4_constant(static_cast<std::int64_t>(set))));
      branches.push_back(int4_constant(masks[set]));
    }
    branches.push_back(int4_constant(masks.back()));
    return branches.size() == 1 ? branches.front() : case_when(std::move(branches), types::Int4);
  }

  Scope& scope_;
  Plan input_;
  ColumnSet given_;
  std::vector<GroupingSet> sets_;
  std::vector<Assignment> keys_;
  std::size_t written_keys_ = 0;
};

// The deferred calls that the keys and the aggregates read run before the grouping.
Plan prepare_input(Scope& scope, const Plan& input, const GroupBy& group) {
  if (scope.deferred.empty()) return input;
  ColumnSet needed;
  for (const Operand& key : group.keys) needed.merge(columns_read(key.expr));
  for (const PendingAggregate& pending : scope.aggregates) {
    needed.merge(columns_read(Aggregate{{}, {pending.call}}));
    for (const SortOperand& key : pending.order) needed.merge(columns_read(key.value.expr));
  }
  return with_deferred(scope, input, std::move(needed));
}

}  // namespace

Plan with_aggregation(Scope& scope, const Plan& input, GroupBy group, std::vector<Target>& targets, Expr& having) {
  const Plan prepared = prepare_input(scope, input, group);
  Grouper grouper(scope, prepared, std::move(group));
  for (Target& target : targets) target.value.expr = grouper.rewrite_target(target.value.expr);
  for (PendingWindow& window : scope.windows) {
    grouper.rewrite_all(window.call.arguments);
    window.call.filter = grouper.rewrite(window.call.filter);
    for (SortOperand& key : window.order) key.value.expr = grouper.rewrite(key.value.expr);
    for (Operand& key : window.partition) key.expr = grouper.rewrite(key.expr);
  }
  for (SetCall& call : scope.deferred) grouper.rewrite_all(call.arguments);
  having = grouper.rewrite(having);

  for (const PendingAggregate& pending : scope.aggregates) {
    for (std::size_t index = 0; index < pending.direct_arguments; ++index)
      grouper.check_direct_argument(pending.call.arguments[index]);
  }
  return grouper.build();
}

}  // namespace sluice::binding
