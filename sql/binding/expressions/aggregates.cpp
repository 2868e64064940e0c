#include <algorithm>
#include <utility>

#include "functions/numbers/checked.h"
#include "sql/binding/expressions/expressions.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/collations.h"
#include "sql/binding/types/comparisons.h"

namespace sluice::binding {
namespace {

constexpr std::size_t kMaxGroupingArguments = 31;
// The bits by which a hypothetical-set aggregate is told each key's direction.
constexpr int kDescending = 1;
constexpr int kNullsFirst = 2;

// An aggregate belongs to the innermost level whose columns it reads, or else to the one where it is written.
Scope& owning_level(Scope& scope, const std::vector<Expr>& parts) {
  ColumnSet read;
  add_columns_read(parts, read);
  for (Scope* level = &scope; level != nullptr; level = level->parent) {
    const auto is_read = [&](const LiftedCall& call) { return read.contains(call.result); };
    const auto is_deferred = [&](const SetCall& call) { return intersects(read, ids_of(call.results)); };
    if (intersects(read, level->input) || std::ranges::any_of(level->calls, is_read) ||
        std::ranges::any_of(level->deferred, is_deferred)) {
      return *level;
    }
  }
  return scope;
}

void forbid_nested_calls(const Scope& owner, const std::vector<Expr>& parts) {
  for (const Expr& part : parts) {
    for (const CallKind kind : {CallKind::Aggregate, CallKind::Grouping}) {
      if (const LiftedCall* inner = owner.find_call(part, kind)) {
        throw SqlError(SqlState::GroupingError, "aggregate function calls cannot be nested").at(inner->offset);
      }
    }
    if (const LiftedCall* inner = owner.find_call(part, CallKind::Window)) {
      throw SqlError(SqlState::GroupingError, "aggregate function calls cannot contain window function calls")
          .at(inner->offset);
    }
    if (const LiftedCall* inner = owner.find_call(part, CallKind::SetReturning)) {
      throw SqlError(SqlState::FeatureNotSupported,
                     "aggregate function calls cannot contain set-returning function calls")
          .at(inner->offset);
    }
  }
}

// rank(x) WITHIN GROUP (ORDER BY y): each direct argument meets its sort key in one type.
void unify_hypothetical(Binding& binding, const PgQuery__FuncCall& node, ResolvedCall& resolved) {
  if (node.n_args != node.n_agg_order) {
    throw undefined_function({std::string(resolved.function->name), resolved.arguments, node.location});
  }
  for (std::size_t index = 0; index < node.n_args; ++index) {
    Operands pair{resolved.arguments[node.n_args + index], resolved.arguments[index]};
    unify(binding, pair, "WITHIN GROUP");
    resolved.arguments[node.n_args + index] = pair[0];
    resolved.arguments[index] = pair[1];
  }
}

std::vector<SortOperand> order_within_group(Scope& scope, const PgQuery__FuncCall& node, ResolvedCall& resolved) {
  const bool hypothetical = resolved.function->has(Hypothetical);
  if (hypothetical) {
    unify_hypothetical(scope.binding, node, resolved);
  } else if (node.n_agg_order != 1) {
    throw undefined_function({std::string(resolved.function->name), resolved.arguments, node.location});
  }
  std::vector<SortOperand> order;
  for (std::size_t index = 0; index < node.n_agg_order; ++index) {
    order.push_back(sort_operand(scope, resolved.arguments[node.n_args + index], *node.agg_order[index]->sort_by));

    const int direction = (order.back().descending ? kDescending : 0) + (order.back().nulls_first ? kNullsFirst : 0);
    if (hypothetical) resolved.arguments.push_back({int4_constant(direction)});
  }
  return order;
}

// An argument may have been cast to the aggregate's type, while its sort key was not.
void check_distinct(const Operands& arguments, std::vector<SortOperand>& order) {
  for (const Operand& argument : arguments) require_equality(argument);
  for (SortOperand& key : order) {
    const auto matches = [&](const Operand& argument) {
      return same_expr(without_text_cast(argument.expr), without_text_cast(key.value.expr)) ||
             (argument.expr->kind == ExprKind::Cast && same_expr(argument.expr->arguments.front(), key.value.expr) &&
              can_coerce(key.value.type(), argument.type()));
    };
    if (std::ranges::none_of(arguments, matches)) {
      throw SqlError(SqlState::InvalidColumnReference,
                     "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
          .at(key.value.offset);
    }
  }
}

// An accumulator meets the fraction only in a group that has rows.
void check_constant_fraction(const Expr& fraction) {
  if (fraction->kind == ExprKind::Constant && fraction->type.is(TypeId::Float8) && !fraction->value.is_null()) {
    checked_percentile(fraction->value.as<double>());
  }
}

bool same_aggregate(const PendingAggregate& left, const PendingAggregate& right) {
  return left.call.function == right.call.function && left.call.distinct == right.call.distinct &&
         same_expressions(left.call.arguments, right.call.arguments) &&
         same_expr(left.call.filter, right.call.filter) && same_order(left.order, right.order);
}

}  // namespace

Operand bind_aggregate(Scope& scope, const PgQuery__FuncCall& node, ResolvedCall resolved, Expr filter) {
  PendingAggregate aggregate;
  const bool within_group = node.agg_within_group != 0;
  aggregate.order = within_group ? order_within_group(scope, node, resolved)
                                 : bind_sort_operands(scope, {node.agg_order, node.n_agg_order});
  if (resolved.function->name.starts_with("percentile_")) check_constant_fraction(resolved.arguments.front().expr);
  if (node.agg_distinct != 0) check_distinct(resolved.arguments, aggregate.order);
  aggregate.call = {
      {}, resolved.function, expressions_of(resolved.arguments), node.agg_distinct != 0, std::move(filter)};
  aggregate.direct_arguments = within_group ? node.n_args : 0;

  std::vector<Expr> parts = aggregate.call.arguments;
  for (const SortOperand& key : aggregate.order) parts.push_back(key.value.expr);
  if (aggregate.call.filter) parts.push_back(aggregate.call.filter);
  Scope& owner = owning_level(scope, parts);
  forbid_nested_calls(owner, parts);
  owner.check_allowed(CallKind::Aggregate, node.location);
  if (owner.last_round() != nullptr) {
    throw SqlError(SqlState::InvalidRecursion,
                   "aggregate functions are not allowed in a recursive query's recursive term")
        .at(node.location);
  }

  auto known = std::ranges::find_if(owner.aggregates,
                                    [&](const PendingAggregate& other) { return same_aggregate(other, aggregate); });
  if (known == owner.aggregates.end()) {
    aggregate.call.result = scope.binding.columns.make(resolved.result, std::string(resolved.function->name));
    owner.calls.push_back({aggregate.call.result.id, CallKind::Aggregate, node.location});
    known = owner.aggregates.insert(known, std::move(aggregate));
  }
  return {column_ref(known->call.result), node.location, any_explicit_collation(resolved.arguments)};
}

Operand bind_grouping(Scope& scope, const PgQuery__GroupingFunc& node) {
  if (node.n_args > kMaxGroupingArguments) {
    throw SqlError(SqlState::TooManyArguments, "GROUPING must have fewer than 32 arguments").at(node.location);
  }
  const Operands arguments = bind_expressions(scope, {node.args, node.n_args});
  const std::vector<Expr> parts = expressions_of(arguments);
  Scope& owner = owning_level(scope, parts);
  owner.check_allowed(CallKind::Grouping, node.location);
  for (const PendingGrouping& known : owner.groupings) {
    if (same_expressions(expressions_of(known.arguments), parts)) return {column_ref(known.result), node.location};
  }
  const Column result = scope.binding.columns.make(types::Int4, "grouping");
  owner.groupings.push_back({result, arguments});
  owner.calls.push_back({result.id, CallKind::Grouping, node.location});
  return {column_ref(result), node.location};
}

}  // namespace sluice::binding
