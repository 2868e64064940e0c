// TABLESAMPLE. Both methods draw each row by itself: the gateway sees no pages.

#include "algebra/evaluator.h"
#include "sql/binding/expressions/expressions.h"
#include "sql/binding/queries/queries.h"
#include "sql/binding/types/coercion.h"

namespace sluice::binding {
namespace {

constexpr double kAllPercent = 100;

void check_method(const PgQuery__RangeTableSample& node) {
  const std::string method = pg::dotted(pg::names_of({node.method, node.n_method}));
  if (method != "bernoulli" && method != "system")
    throw SqlError(SqlState::UndefinedObject, "tablesample method {} does not exist", method).at(node.location);
  if (node.n_args != 1) {
    throw SqlError(SqlState::InvalidTablesampleArgument, "tablesample method {} requires 1 argument, not {}", method,
                   node.n_args)
        .at(node.location);
  }
  // No source gives its rows in the same order each time.
  if (node.repeatable != nullptr) throw unsupported("TABLESAMPLE with REPEATABLE").at(node.location);
}

double bind_percentage(Scope& scope, const pg::Node& node) {
  const Operand percentage = coerce_for(scope.binding, bind_expression(scope, node), types::Float4, "TABLESAMPLE");
  const auto varies = [](const Expr& part) {
    return part->kind == ExprKind::Column || part->kind == ExprKind::Parameter || is_subquery(part) ||
           (part->function != nullptr && part->function->volatility != Immutable);
  };
  if (contains(percentage.expr, varies))
    throw unsupported("TABLESAMPLE with a percentage that is not constant").at(percentage.offset);
  const Value value = evaluate_once(percentage.expr, {scope.binding.context.evaluation});
  if (value.is_null()) throw SqlError(SqlState::InvalidTablesampleArgument, "TABLESAMPLE parameter cannot be null");
  if (value.as<double>() >= 0 && value.as<double>() <= kAllPercent) return value.as<double>();
  throw SqlError(SqlState::InvalidTablesampleArgument, "sample percentage must be between 0 and 100");
}

}  // namespace

Plan sampled(Scope& scope, const FromItem& item, const PgQuery__RangeTableSample& node) {
  const TablePtr& table = item.names.front().relation->table;
  if (!table || table->kind == TableKind::View || table->kind == TableKind::Foreign) {
    throw SqlError(SqlState::FeatureNotSupported,
                   "TABLESAMPLE clause can only be applied to tables and materialized views")
        .at(node.relation->range_var->location);
  }
  check_method(node);
  const Expr share = constant(Value::real(bind_percentage(scope, *node.args[0]) / kAllPercent));
  const Expr draw = resolve_call(scope.binding, {"random", {}}).as_operand(node.location).expr;
  return filtered(item.plan, comparison(CompareOp::Less, draw, share));
}

}  // namespace sluice::binding
