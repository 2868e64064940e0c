#include <algorithm>
#include <utility>

#include "functions/registry.h"
#include "sql/binding/deferred_calls.h"
#include "sql/binding/expressions/expressions.h"
#include "sql/binding/queries/queries.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/records.h"

namespace sluice::binding {
namespace {

Subquery bind_inner_query(Scope& scope, const PgQuery__SubLink& node) {
  if (scope.clause == Clause::Arguments) {
    throw SqlError(SqlState::FeatureNotSupported, "cannot use subquery in EXECUTE or CALL arguments").at(node.location);
  }
  return bind_select(scope.binding, &scope, *node.subselect->select_stmt);
}

const Target& only_column(const Subquery& query, const PgQuery__SubLink& node) {
  if (query.targets.size() != 1) {
    throw SqlError(SqlState::SyntaxError, "subquery must return only one column").at(node.location);
  }
  return query.targets.front();
}

void check_width(const Subquery& query, std::size_t width, int offset) {
  if (query.targets.size() == width) return;
  throw SqlError(SqlState::SyntaxError, "subquery has too {} columns", query.targets.size() > width ? "many" : "few")
      .at(offset);
}

Expr scalar(Binding& binding, const Plan& plan, Column column) {
  return binding.subquery_expression(ExprKind::Scalar, column.type, projected(plan, {column}));
}

Expr collect_into_array(Binding& binding, const Subquery& query, const PgQuery__SubLink& node) {
  const Operand& element = only_column(query, node).value;
  ResolvedCall collect = resolve_call(binding, {"array_agg", {element}, node.location});
  // array_agg() stacks an int2vector or an oidvector as it does an array, but here each is one element.
  if (element.type().is(TypeId::Int2Vector) || element.type().is(TypeId::OidVector))
    collect = {find_function("array_agg", {types::AnyNonArray}), {element}, array_of(element.type()), {}};
  const Column result = binding.columns.make(collect.result.with_typmod(element.type().typmod), "array");
  const Plan plan =
      make_plan(Aggregate{{}, {{result, collect.function, expressions_of(collect.arguments)}}}, {query.plan});
  return coalesce({scalar(binding, plan, result), empty_array(result.type)}, result.type);
}

// So that `<> ALL` is an anti join on equality.
Expr opposite(const Expr& test) {
  if (test->kind != ExprKind::Compare || test->op != CompareOp::NotEqual) return negation(test);
  return comparison(CompareOp::Equal, test->arguments[0], test->arguments[1]);
}

// x op ALL (q) is NOT (NOT (x op y) for ANY y of q).
Operand bind_quantified(Scope& scope, const PgQuery__SubLink& node) {
  const Subquery query = bind_inner_query(scope, node);
  const bool is_row = node.testexpr->node_case == PG_QUERY__NODE__NODE_ROW_EXPR;
  Operands left =
      is_row ? bind_row_fields(scope, *node.testexpr->row_expr) : Operands{bind_expression(scope, *node.testexpr)};
  const int offset = is_row ? node.testexpr->row_expr->location : left.front().offset;
  check_width(query, left.size(), node.location);
  // The test runs once for each row of the subquery.
  for (Operand& operand : left) operand = reusable(scope, operand);
  Operands right;
  for (const Target& target : query.targets) right.push_back({target.value.expr, target.value.offset});
  const std::string symbol =
      node.n_oper_name == 0 ? "=" : operator_symbol(scope, {node.oper_name, node.n_oper_name}, node.location);
  const Expr test = compare_rows(scope, symbol, left, right, node.location);
  const bool all = node.sub_link_type == PG_QUERY__SUB_LINK_TYPE__ALL_SUBLINK;
  const Expr any =
      scope.binding.subquery_expression(ExprKind::AnyRow, types::Bool, query.plan, {all ? opposite(test) : test});
  return {all ? negation(any) : any, offset};
}

Operand bind_afresh(Scope& scope, const PgQuery__SubLink& node) {
  Binding& binding = scope.binding;
  switch (node.sub_link_type) {
    case PG_QUERY__SUB_LINK_TYPE__EXISTS_SUBLINK:
      return {binding.subquery_expression(ExprKind::Exists, types::Bool, bind_inner_query(scope, node).plan),
              node.location};
    case PG_QUERY__SUB_LINK_TYPE__ARRAY_SUBLINK:
      return {collect_into_array(binding, bind_inner_query(scope, node), node), node.location};
    case PG_QUERY__SUB_LINK_TYPE__EXPR_SUBLINK: {
      const Subquery query = bind_inner_query(scope, node);
      const Target& column = only_column(query, node);
      binding.subquery_names[&node] = column.name;
      return {scalar(binding, query.plan, column_of(column.value.expr)), node.location};
    }
    default: return bind_quantified(scope, node);
  }
}

}  // namespace

Operand bind_subquery(Scope& scope, const PgQuery__SubLink& node) {
  if (!scope.matches_subqueries) return bind_afresh(scope, node);
  for (const auto& [known, operand] : scope.subqueries) {
    if (!pg::same_syntax(known->base, node.base)) continue;
    auto& names = scope.binding.subquery_names;
    if (names.contains(known)) names[&node] = names.at(known);
    return {operand.expr, operand.offset - known->location + node.location};
  }
  const std::size_t calls = scope.calls.size();
  Operand result = bind_afresh(scope, node);
  // One that holds an aggregate of this level must be checked against each clause that it stands in.
  if (scope.calls.size() == calls) scope.subqueries.emplace_back(&node, result);
  return result;
}

Operands bind_row_subquery(Scope& scope, const PgQuery__SubLink& node, std::size_t width) {
  Binding& binding = scope.binding;
  const Subquery query = bind_inner_query(scope, node);
  check_width(query, width, node.location);
  const Expr row = record_from(query.targets);
  const Column column = binding.columns.make(row->type, "row");
  const Operand record{scalar(binding, extended(query.plan, {{column, row}}), column), node.location};
  Operands fields;
  for (const Target& field : fields_of(reusable(scope, record))) fields.push_back(field.value);
  return fields;
}

}  // namespace sluice::binding
