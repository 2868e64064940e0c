#include "pushdown/expressions/conditionals.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "core/codec.h"
#include "pushdown/expressions/digits.h"
#include "pushdown/expressions/expressions.h"

namespace sluice::pushdown {
namespace {

bool is_null_constant(const Expr& expr) { return expr->kind == ExprKind::Constant && expr->value.is_null(); }

bool is_zero(const Value& value) {
  return !value.is_null() && to_text(value).find_first_not_of("-0.") == std::string::npos;
}

// Calls `visit` with the position of each argument of a CASE, while scope.unequal has what its conditions have shown.
void walk_case(Scope& scope, const Expr& expr, const std::function<void(std::size_t, bool is_condition)>& visit) {
  const auto outside = scope.unequal;
  const std::vector<Expr>& parts = expr->arguments;
  for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
    visit(i, true);
    const ExprNode& test = *parts[i];
    const bool compares = test.kind == ExprKind::Compare;
    const bool shows_unequal =
        compares && (test.op == CompareOp::NotEqual || test.op == CompareOp::Less || test.op == CompareOp::Greater);
    if (shows_unequal) scope.unequal.emplace_back(test.arguments[0], test.arguments[1]);
    visit(i + 1, false);
    if (shows_unequal) scope.unequal.pop_back();
    if (compares && test.op == CompareOp::Equal) scope.unequal.emplace_back(test.arguments[0], test.arguments[1]);
  }
  visit(parts.size() - 1, false);
  scope.unequal = outside;
}

std::string case_sql(const std::vector<std::string>& conditions, const std::vector<Operand>& results,
                     std::string (*part)(const Operand&)) {
  if (conditions.empty()) return part(results.back());
  std::string sql = "(CASE";
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    absl::StrAppend(&sql, " WHEN ", conditions[i], " THEN ", part(results[i]));
  }
  return absl::StrCat(sql, " ELSE ", part(results.back()), " END)");
}

// The result is the first whose condition holds, or the last.
Operand choice_operand(Scope& scope, const Expr& expr, const std::vector<std::string>& conditions,
                       std::vector<Operand>& results) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::size_t position = expr->kind == ExprKind::Case ? std::min(2 * i + 1, expr->arguments.size() - 1) : i;
    // A NULL has no scale to disagree with.
    if (is_null_constant(expr->arguments[position]))
      results[i].numeric = results[i == 0 ? results.size() - 1 : 0].numeric;
  }
  Operand result = merge_choices(scope.capabilities, results, expr->type);
  if (scales_differ(results)) {
    result.numeric.shown_scale =
        case_sql(conditions, results, [](const Operand& of) { return of.numeric.scale_sql(); });
  }
  return result;
}

}  // namespace

Operand case_operand(Scope& scope, const Expr& expr) {
  std::vector<std::string> conditions;
  std::vector<Operand> results;
  walk_case(scope, expr, [&](std::size_t position, bool is_condition) {
    if (is_condition) {
      conditions.push_back(translate_predicate(scope, expr->arguments[position], Use::Value));
    } else {
      results.push_back(translate_operand(scope, expr->arguments[position]));
    }
  });
  if (conditions.empty()) return results.back();
  Operand result = choice_operand(scope, expr, conditions, results);
  result.sql = case_sql(conditions, results, [](const Operand& of) { return of.sql; });
  return result;
}

Operand coalesce_operand(Scope& scope, const Expr& expr) {
  std::vector<Operand> results;
  std::vector<std::string> conditions;
  for (const Expr& argument : expr->arguments) {
    if (!results.empty()) conditions.push_back("NOT " + results.back().null_test());
    results.push_back(translate_operand(scope, argument));
  }
  if (conditions.empty()) return results.back();
  Operand result = choice_operand(scope, expr, conditions, results);
  const auto append_sql = [](std::string* out, const Operand& operand) { *out += operand.sql; };
  result.sql = absl::StrCat("COALESCE(", absl::StrJoin(results, ", ", append_sql), ")");
  result.nullable = std::ranges::all_of(results, [](const Operand& of) { return of.nullable; });
  return result;
}

Operand merge_choices(const Capabilities& capabilities, std::span<Operand> choices, Type type) {
  unify_collations(capabilities, choices);
  Operand result = derived_operand({}, type, choices);
  result.text.max_length = 0;
  result.nullable = false;
  for (const Operand& choice : choices) {
    result.text.max_length = std::max(result.text.max_length, choice.text.max_length);
    result.nullable = result.nullable || choice.nullable;
  }
  if (has_fixed_scale(capabilities, type)) result.numeric = widest(capabilities, choices);
  return result;
}

bool is_never_zero(Scope& scope, const Expr& expr) {
  if (scope.is_value(expr)) return scope.assume(expr, [](const Value& value) { return !is_zero(value); });
  // A cast of an integer, or to a float, makes no other number zero.
  const auto without_casts = [](Expr number) {
    while (number->kind == ExprKind::Cast &&
           (is_integer(number->arguments[0]->type) || number->type.is(TypeId::Float8))) {
      number = number->arguments[0];
    }
    return number;
  };
  const Expr number = without_casts(expr);
  for (const auto& pair : scope.unequal) {
    if (same_expr(without_casts(pair.first), number) && scope.assume(pair.second, is_zero)) return true;
  }
  if (number->kind != ExprKind::Case) return false;
  bool never = true;
  walk_case(scope, number, [&](std::size_t position, bool is_condition) {
    never = never && (is_condition || is_never_zero(scope, number->arguments[position]));
  });
  return never;
}

}  // namespace sluice::pushdown
