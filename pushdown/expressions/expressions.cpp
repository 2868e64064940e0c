#include "pushdown/expressions/expressions.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "pushdown/expressions/calls.h"
#include "pushdown/expressions/comparisons.h"
#include "pushdown/expressions/conditionals.h"
#include "pushdown/expressions/key_filters.h"
#include "pushdown/expressions/values.h"
#include "sql/carried_literal.h"

namespace sluice::pushdown {
namespace {

std::string connective_predicate(Scope& scope, const Expr& expr, Use use) {
  scope.require_terms(expr->arguments.size());
  std::vector<std::string> terms;
  terms.reserve(expr->arguments.size());
  for (const Expr& term : expr->arguments) terms.push_back(translate_predicate(scope, term, use));
  return connect(terms, expr->kind == ExprKind::And ? " AND " : " OR ");
}

// An AND may leave out terms; an OR needs them all.
std::optional<std::string> superset_of_terms(Scope& scope, const Expr& expr) {
  const std::size_t limit = scope.capabilities.limits.terms;
  std::vector<std::string> terms;
  for (const Expr& term : expr->arguments) {
    std::optional<std::string> sql = translate_superset(scope, term);
    if (sql && limit != 0 && terms.size() == limit) {
      scope.weakened_because = kTooManyTerms;
      sql.reset();
    }
    if (sql) terms.push_back(std::move(*sql));
    if (!sql && expr->kind == ExprKind::Or) return std::nullopt;
  }
  if (terms.empty()) return std::nullopt;
  return connect(terms, expr->kind == ExprKind::And ? " AND " : " OR ");
}

std::string null_predicate(Scope& scope, const Expr& argument) {
  const Operand operand = translate_output(scope, argument);
  if (operand.stored && (operand.rule() == nullptr || operand.searchability() != Searchability::All)) {
    refuse("a test for NULL on " + operand.stored->origin());
  }
  return operand.null_test();
}

Operand computed_operand(Scope& scope, const Expr& expr) {
  if (is_carried_literal(expr)) return translate_operand(scope, expr->arguments.front());
  switch (expr->kind) {
    case ExprKind::Call: return translate_call(scope, expr, Use::Value);
    case ExprKind::Cast: return translate_cast(scope, expr);
    case ExprKind::Case: return case_operand(scope, expr);
    case ExprKind::Coalesce: return coalesce_operand(scope, expr);
    case ExprKind::Scalar:
    case ExprKind::Exists:
    case ExprKind::AnyRow: refuse("a subquery that is run row by row");
    default: return {translate_predicate(scope, expr, Use::Value), types::Bool};
  }
}

}  // namespace

Operand translate_output(Scope& scope, const Expr& expr) {
  if (expr->kind == ExprKind::Column) {
    const auto found = scope.columns.find(expr->index);
    if (found != scope.columns.end()) {
      if (found->second.is_encoded) refuse("an operation on this computed " + type_name(expr->type));
      return found->second;
    }
  }
  scope.require_type(expr->type);
  if (scope.is_value(expr)) return value_operand(scope, expr);
  Operand operand = computed_operand(scope, expr);
  const std::size_t limit = scope.capabilities.limits.statement_bytes;
  if (limit != 0 && operand.sql.size() > limit) scope.require_size(operand.sql);
  return operand;
}

Operand translate_operand(Scope& scope, const Expr& expr) {
  Operand operand = translate_equated(scope, expr);
  if (operand.searchability() != Searchability::All) refuse("anything but an equality on " + operand.stored->origin());
  return operand;
}

Operand translate_equated(Scope& scope, const Expr& expr) {
  Operand operand = translate_output(scope, expr);
  if (operand.sql.empty()) refuse("an operation on " + operand.stored->origin());
  scope.require_type(expr->type);
  return operand;
}

std::string translate_predicate(Scope& scope, const Expr& expr, Use use) {
  if (use == Use::Condition && scope.is_value(expr)) {
    return scope.add_hole({"?", {expr}, [](Renderer& /*renderer*/, std::span<const Value> values) {
                             const bool holds = !values[0].is_null() && values[0].as<bool>();
                             return std::string(holds ? kAlwaysTrue : kAlwaysFalse);
                           }});
  }
  if (scope.is_value(expr)) return translate_operand(scope, expr).sql;
  switch (expr->kind) {
    case ExprKind::And:
    case ExprKind::Or: return connective_predicate(scope, expr, use);
    case ExprKind::Not: return absl::StrCat("(NOT ", translate_predicate(scope, expr->arguments[0], Use::Value), ")");
    case ExprKind::IsNull: return null_predicate(scope, expr->arguments[0]);
    case ExprKind::Compare: return translate_comparison(scope, expr->op, expr->arguments[0], expr->arguments[1], use);
    case ExprKind::InList: return translate_in_list(scope, expr, use);
    case ExprKind::AnyOf:
    case ExprKind::AllOf: return translate_quantified(scope, expr, use);
    case ExprKind::KeyFilter: return translate_key_filter(scope, expr, use);
    case ExprKind::Call: return translate_call(scope, expr, use).sql;
    default: return translate_operand(scope, expr).sql;
  }
}

std::optional<std::string> translate_superset(Scope& scope, const Expr& expr) {
  if (expr->kind == ExprKind::And || expr->kind == ExprKind::Or) return superset_of_terms(scope, expr);
  const std::size_t guards = scope.statement.guards.size();
  try {
    std::string sql = translate_predicate(scope, expr, Use::Condition);
    scope.require_size(sql);
    return sql;
  } catch (const Refusal& refusal) {
    scope.statement.guards.resize(guards);
    scope.unequal.clear();
    scope.weakened_because = refusal.reason;
  }
  try {
    if (expr->kind == ExprKind::Call) return translate_superset_call(scope, expr);
    return translate_superset_comparison(scope, expr);
  } catch (const Refusal&) {
    scope.statement.guards.resize(guards);
    return std::nullopt;
  }
}

std::string connect(const std::vector<std::string>& terms, std::string_view connective) {
  return terms.size() == 1 ? terms[0] : absl::StrCat("(", absl::StrJoin(terms, std::string(connective)), ")");
}

}  // namespace sluice::pushdown
