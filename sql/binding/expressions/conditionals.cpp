// CASE, COALESCE, GREATEST and LEAST.

#include <utility>

#include "sql/binding/deferred_calls.h"
#include "sql/binding/expressions/expressions.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/collations.h"
#include "sql/binding/types/comparisons.h"
#include "sql/binding/types/records.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

// A set-returning call runs before the expression that holds it, so it cannot be a branch that may be skipped.
void forbid_set_calls(const Scope& scope, const Expr& expr, std::string_view construct) {
  if (scope.deferred.empty()) return;
  if (const LiftedCall* found = scope.find_call(expr, CallKind::SetReturning)) {
    throw SqlError(SqlState::FeatureNotSupported, "set-returning functions are not allowed in {}", construct)
        .with_hint("You might be able to move the set-returning function into a LATERAL FROM item.")
        .at(found->offset);
  }
}

}  // namespace

Operand bind_case(Scope& scope, const PgQuery__CaseExpr& node) {
  Binding& binding = scope.binding;
  std::optional<Operand> subject;
  if (node.arg != nullptr) subject = reusable(scope, resolve_unknown(binding, bind_expression(scope, *node.arg)));
  std::vector<Expr> conditions;
  Operands results(1);  // ELSE comes first, since its type weighs most
  for (const Node* branch : Nodes(node.args, node.n_args)) {
    const PgQuery__CaseWhen& when = *branch->case_when;
    conditions.push_back(subject ? compare_operands(binding, CompareOp::Equal, *subject,
                                                    bind_expression(scope, *when.expr), when.location)
                                 : bind_condition(scope, *when.expr, "CASE/WHEN"));
    results.push_back(bind_expression(scope, *when.result));
  }
  results.front() =
      node.defresult != nullptr ? bind_expression(scope, *node.defresult) : Operand{null_constant(types::Unknown)};
  const Type type = unify(binding, results, "CASE");

  std::vector<Expr> arguments;
  for (std::size_t index = 0; index < conditions.size(); ++index) {
    arguments.push_back(conditions[index]);
    arguments.push_back(results[index + 1].expr);
  }
  arguments.push_back(results.front().expr);
  const Expr result = case_when(std::move(arguments), type);
  forbid_set_calls(scope, result, "CASE");
  return {result, node.location, any_explicit_collation(results)};
}

Operand bind_coalesce(Scope& scope, const PgQuery__CoalesceExpr& node) {
  Operands arguments = bind_expressions(scope, {node.args, node.n_args});
  const Type type = unify(scope.binding, arguments, "COALESCE");
  const Expr result = coalesce(expressions_of(arguments), type);
  forbid_set_calls(scope, result, "COALESCE");
  return {result, node.location, any_explicit_collation(arguments)};
}

Operand bind_extreme(Scope& scope, const PgQuery__MinMaxExpr& node) {
  const bool greatest = node.op == PG_QUERY__MIN_MAX_OP__IS_GREATEST;
  Operands arguments = bind_expressions(scope, {node.args, node.n_args});
  const Type type = unify(scope.binding, arguments, greatest ? "GREATEST" : "LEAST");
  require_ordering({arguments.front().expr});
  return {internal_call(greatest ? "greatest" : "least", expressions_of(arguments), type), node.location,
          any_explicit_collation(arguments)};
}

}  // namespace sluice::binding
