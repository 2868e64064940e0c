#include "pushdown/expressions.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "algebra/traversal.h"
#include "core/codec.h"
#include "pushdown/calls.h"
#include "pushdown/comparisons.h"
#include "pushdown/digits.h"
#include "pushdown/key_filters.h"

namespace sluice::pushdown {
namespace {

// The room left for later values of a parameter, so that most of them fit the same translation.
constexpr int kSpareWholeDigits = 9;
constexpr std::size_t kSpareLength = 64;

bool is_null_constant(const Expr& expr) { return expr->kind == ExprKind::Constant && expr->value.is_null(); }

bool is_zero(const Value& value) {
  return !value.is_null() && to_text(value).find_first_not_of("-0.") == std::string::npos;
}

void assume_held(Scope& scope, const Expr& expr) {
  const TypeRule& rule = *scope.capabilities.rule_for(expr->type);
  const bool has_digit_limit = expr->type.is(TypeId::Numeric) && scope.capabilities.limits.digits != 0;
  if (rule.min.is_null() && rule.max.is_null() && !has_digit_limit) return;
  const ValueWriter writer(scope.capabilities);
  if (!scope.assume(expr, [writer](const Value& value) { return writer.fit(value) == Fit::Held; })) {
    refuse("this " + type_name(expr->type) + " value");
  }
}

Digits assume_digits(Scope& scope, const Expr& expr) {
  const Value present = scope.present_value(expr).value_or(Value());
  Digits digits = present.is_null() ? Digits{} : digits_of(present);
  if (expr->kind != ExprKind::Constant) digits.whole = std::max(digits.whole, kSpareWholeDigits);
  scope.assume(expr, [digits](const Value& value) {
    return value.is_null() || (digits_of(value).scale == digits.scale && digits_of(value).whole <= digits.whole);
  });
  require_digits(scope.capabilities, digits);
  return digits;
}

std::size_t assume_length(Scope& scope, const Expr& expr) {
  const auto length = [](const Value& value) { return value.is_null() ? 0 : value.as<std::string_view>().size(); };
  if (expr->kind == ExprKind::Constant) return length(expr->value);
  const bool is_short = scope.assume(expr, [length](const Value& value) { return length(value) <= kSpareLength; });
  return is_short ? kSpareLength : kUnboundedLength;
}

Operand value_operand(Scope& scope, const Expr& expr) {
  Operand operand{.sql = {}, .type = expr->type, .constant = true};
  operand.nullable = expr->kind != ExprKind::Constant || expr->value.is_null();
  // Some sources lose the sign of a zero that they store on the way.
  if (!operand.nullable && is_float(expr->type) && expr->value.identical(Value::real(-0.0, expr->value.type())))
    operand.returned = false;
  assume_held(scope, expr);
  if (has_fixed_scale(scope.capabilities, expr->type)) operand.numeric.digits = assume_digits(scope, expr);
  if (expr->type.physical() == Physical::Bytes && scope.capabilities.limits.sort_length != 0) {
    operand.text.max_length = assume_length(scope, expr);
  }
  operand.sql = scope.statement.add_hole({"?", {expr}, [expr](Renderer& renderer, std::span<const Value> values) {
                                            return renderer.value(expr, values[0]);
                                          }});
  return operand;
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
  result.nullable = std::all_of(results.begin(), results.end(), [](const Operand& of) { return of.nullable; });
  return result;
}

std::string connective_predicate(Scope& scope, const Expr& expr, Use use) {
  const std::size_t limit = scope.capabilities.limits.terms;
  if (limit != 0 && expr->arguments.size() > limit) throw Refusal{"the condition has more than its max_terms"};
  std::vector<std::string> terms;
  terms.reserve(expr->arguments.size());
  for (const Expr& term : expr->arguments) terms.push_back(translate_predicate(scope, term, use));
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
    if (found != scope.columns.end()) return found->second;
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
    return scope.statement.add_hole({"?", {expr}, [](Renderer& /*renderer*/, std::span<const Value> values) {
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
  if (expr->kind == ExprKind::And || expr->kind == ExprKind::Or) {
    const std::size_t limit = scope.capabilities.limits.terms;
    std::vector<std::string> terms;
    for (const Expr& term : expr->arguments) {
      std::optional<std::string> sql = translate_superset(scope, term);
      if (sql && limit != 0 && terms.size() == limit) {
        scope.weakened_because = "the condition has more than its max_terms";
        sql.reset();
      }
      if (sql) terms.push_back(std::move(*sql));
      if (!sql && expr->kind == ExprKind::Or) return std::nullopt;
    }
    if (terms.empty()) return std::nullopt;
    return connect(terms, expr->kind == ExprKind::And ? " AND " : " OR ");
  }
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
