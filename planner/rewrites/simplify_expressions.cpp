// Before: NOT (a < 1 + 1) AND ((b AND c) OR (b AND d))    After: a >= 2 AND b AND (c OR d)
// Must not fold: a volatile call; a stable one, in a plan that is cached; one that fails, as it may never be reached.

#include <algorithm>

#include "algebra/evaluator.h"
#include "algebra/properties.h"
#include "core/array.h"
#include "core/compare.h"
#include "core/memory.h"
#include "functions/casts.h"
#include "planner/inspection.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

bool is_constant(const Expr& expr) { return expr->kind == ExprKind::Constant; }

Volatility volatility_of(const Expr& expr) {
  if (expr->function != nullptr) return expr->function->volatility;
  if (expr->kind != ExprKind::Cast) return Immutable;
  const auto found = find_cast(expr->arguments[0]->type, expr->type);
  return found ? found->volatility : Volatile;
}

bool is_foldable(const Expr& expr, const RewriteContext& context) {
  if ((expr->arguments.empty() && expr->kind != ExprKind::Call) || is_subquery(expr)) return false;
  const auto is_known = [](const Expr& argument) {
    return is_constant(argument) && argument->type.id != TypeId::Carried;
  };
  return std::all_of(expr->arguments.begin(), expr->arguments.end(), is_known) &&
         volatility_of(expr) <= (context.request.single_use ? Stable : Immutable);
}

Expr fold(const Expr& expr, const RewriteContext& context) {
  // A plan's constants are charged to nobody, so a huge one is left for the run to compute within its limits.
  constexpr std::size_t kMostBytes = std::size_t{32} << 20U;
  const MemoryScope bounded(std::make_shared<MemoryAccount>(kMostBytes));
  try {
    const Value value = evaluate_once(expr, {context.request.session});
    return constant(value.is_null() ? Value::null(expr->type) : Value(expr->type, value.datum()));
  } catch (const SqlError& error) {
    if (error.state() == SqlState::QueryCanceled) throw;
    return expr;
  }
}

// `part`, standing for the whole of `expr`.
Expr in_place_of(const Expr& expr, const Expr& part) {
  const bool alike = part->type.same_base(expr->type) && part->type.collation == expr->type.collation;
  return alike ? part : cast(part, expr->type);
}

Expr factor_common_terms(const Expr& any_of) {
  std::vector<Expr> common = conjuncts(any_of->arguments[0]);
  for (const Expr& arm : any_of->arguments) {
    const std::vector<Expr> terms = conjuncts(arm);
    std::erase_if(common, [&](const Expr& term) { return !has_term(terms, term) || is_volatile(term); });
    if (common.empty()) return any_of;
  }
  std::vector<Expr> arms;
  for (const Expr& arm : any_of->arguments) {
    std::vector<Expr> rest = conjuncts(arm);
    std::erase_if(rest, [&](const Expr& term) { return has_term(common, term); });
    if (rest.empty()) return conjunction(common);
    arms.push_back(conjunction(rest));
  }
  common.push_back(disjunction(arms));
  return conjunction(common);
}

Expr simplify_connective(ExprKind kind, const std::vector<Expr>& terms) {
  const bool deciding = kind == ExprKind::Or;
  for (const Expr& term : terms) {
    if (is_constant(term) && !term->value.is_null() && term->value.as<bool>() == deciding) return term;
  }
  if (kind == ExprKind::And) return conjunction(terms);
  const Expr any_of = disjunction(terms);
  return any_of->kind == ExprKind::Or ? factor_common_terms(any_of) : any_of;
}

Expr negated(const Expr& expr) {
  using enum CompareOp;
  constexpr CompareOp kOpposite[] = {NotEqual, Equal, GreaterEqual, Greater, LessEqual, Less};
  if (expr->kind == ExprKind::Not) return expr->arguments[0];
  if (is_constant(expr)) return expr->value.is_null() ? expr : boolean(!expr->value.as<bool>());
  if (expr->kind == ExprKind::Compare && expr->op != NotDistinct) {
    return comparison(kOpposite[static_cast<std::size_t>(expr->op)], expr->arguments[0], expr->arguments[1]);
  }
  if (expr->kind != ExprKind::And && expr->kind != ExprKind::Or) return negation(expr);
  std::vector<Expr> terms;
  for (const Expr& term : expr->arguments) terms.push_back(negated(term));
  return simplify_connective(expr->kind == ExprKind::And ? ExprKind::Or : ExprKind::And, terms);
}

// Comparisons mix these types without casts.
Expr without_widening(const Expr& operand) {
  if (operand->kind != ExprKind::Cast) return operand;
  const Type from = operand->arguments[0]->type;
  const Type to = operand->type;
  const auto is_text = [](Type type) { return type.is(TypeId::Text) || type.is(TypeId::Varchar); };
  const bool mixes = (is_integer(from) && is_integer(to)) || (is_text(from) && is_text(to));
  return mixes && from.collation == to.collation && is_relabel(from, to) ? without_widening(operand->arguments[0])
                                                                         : operand;
}

Expr simplify_comparison(CompareOp op, Expr left, Expr right) {
  if (is_fixed(left) && !is_fixed(right)) return simplify_comparison(commuted(op), right, left);
  if (op == CompareOp::NotDistinct && is_null_constant(right)) return is_null(left);
  if (left->type.is(TypeId::Bool) && is_constant(right) && (op == CompareOp::Equal || op == CompareOp::NotEqual) &&
      !right->value.is_null()) {
    return right->value.as<bool>() == (op == CompareOp::Equal) ? left : negated(left);
  }
  return comparison(op, without_widening(left), without_widening(right));
}

Expr simplify_list(std::vector<Expr> arguments) {
  if (arguments.size() == 2) return simplify_comparison(CompareOp::Equal, arguments[0], arguments[1]);
  arguments[0] = without_widening(arguments[0]);
  return make_expr({ExprKind::InList, types::Bool, std::move(arguments)});
}

// x = ANY (constant array) is an IN list, and x <> ALL (constant array) its negation.
Expr simplify_quantified(const Expr& expr) {
  const bool is_any = expr->kind == ExprKind::AnyOf;
  const Expr& array = expr->arguments[1];
  if (expr->function != nullptr || expr->op != (is_any ? CompareOp::Equal : CompareOp::NotEqual) ||
      !is_constant(array) || array->value.is_null()) {
    return expr;
  }
  const Vector elements = array_elements(array->value);
  if (elements.size() == 0) return boolean(!is_any);
  std::vector<Expr> arguments = {expr->arguments[0]};
  for (std::size_t i = 0; i < elements.size(); ++i) arguments.push_back(constant(elements.value(i)));
  const Expr list = simplify_list(std::move(arguments));
  return is_any ? list : negated(list);
}

Expr simplify_case(const Expr& expr) {
  std::vector<Expr> arguments;
  Expr otherwise = expr->arguments.back();
  for (std::size_t arm = 0; arm + 1 < expr->arguments.size(); arm += 2) {
    const Expr& condition = expr->arguments[arm];
    if (is_true(condition)) {
      otherwise = expr->arguments[arm + 1];
      break;
    }
    if (!is_constant(condition)) arguments.insert(arguments.end(), {condition, expr->arguments[arm + 1]});
  }
  if (arguments.empty()) return in_place_of(expr, otherwise);
  arguments.push_back(otherwise);
  return with_arguments(expr, std::move(arguments));
}

Expr simplify_coalesce(const Expr& expr) {
  std::vector<Expr> arguments;
  for (const Expr& argument : expr->arguments) {
    if (is_null_constant(argument)) continue;
    arguments.push_back(argument);
    if (is_constant(argument)) break;
  }
  if (arguments.empty()) return constant(Value::null(expr->type));
  return arguments.size() == 1 ? in_place_of(expr, arguments[0]) : with_arguments(expr, std::move(arguments));
}

bool is_strict(const Expr& expr) {
  if (expr->kind == ExprKind::Call) return !expr->function->has(SeesNulls);
  return expr->kind == ExprKind::Cast || (expr->kind == ExprKind::Compare && expr->op != CompareOp::NotDistinct);
}

Expr simplify_node(const Expr& expr, const RewriteContext& context) {
  const std::vector<Expr>& arguments = expr->arguments;
  if (is_strict(expr) && std::any_of(arguments.begin(), arguments.end(), is_null_constant)) {
    return constant(Value::null(expr->type));
  }
  if (is_foldable(expr, context)) return fold(expr, context);
  switch (expr->kind) {
    case ExprKind::And:
    case ExprKind::Or: return simplify_connective(expr->kind, arguments);
    case ExprKind::Not: return negated(arguments[0]);
    case ExprKind::Compare: return simplify_comparison(expr->op, arguments[0], arguments[1]);
    case ExprKind::InList: return simplify_list(arguments);
    case ExprKind::AnyOf:
    case ExprKind::AllOf: return simplify_quantified(expr);
    case ExprKind::Case: return simplify_case(expr);
    case ExprKind::Coalesce: return simplify_coalesce(expr);
    case ExprKind::Cast: return arguments[0]->type == expr->type ? arguments[0] : expr;
    default: return expr;
  }
}

}  // namespace

Expr simplify(const Expr& expr, const RewriteContext& context) {
  return transform(expr, [&](const Expr& node) { return simplify_node(node, context); });
}

Plan simplify_expressions(const Plan& plan, RewriteContext& context) {
  return map_plan_expressions(plan, [&](const Expr& expr) { return simplify(expr, context); });
}

}  // namespace sluice
