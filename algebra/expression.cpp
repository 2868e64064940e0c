#include "algebra/expression.h"

#include <algorithm>
#include <functional>

namespace sluice {
namespace {

Expr connect(ExprKind kind, const std::vector<Expr>& terms) {
  const bool neutral = kind == ExprKind::And;
  std::vector<Expr> flat;
  for (const Expr& term : terms) {
    if (!term) continue;
    if (term->kind == kind) {
      flat.insert(flat.end(), term->arguments.begin(), term->arguments.end());
    } else if (term->kind != ExprKind::Constant || term->value.is_null() || term->value.as<bool>() != neutral) {
      flat.push_back(term);
    }
  }
  if (flat.empty()) return boolean(neutral);
  return flat.size() == 1 ? flat.front() : make_expr({kind, types::Bool, std::move(flat)});
}

std::size_t hash_value(const Value& value) {
  if (value.is_null()) return 0;
  switch (value.type().physical()) {
    case Physical::Bytes: return std::hash<std::string_view>{}(value.as<std::string_view>());
    case Physical::Numeric: {
      const auto number = value.as<NumericValue>();
      return number.kind == NumericValue::Kind::Small ? static_cast<std::size_t>(number.coefficient) : 1;
    }
    default: return static_cast<std::size_t>(value.as<std::int64_t>());
  }
}

}  // namespace

Expr make_expr(ExprNode node) { return std::make_shared<const ExprNode>(std::move(node)); }

Expr column_ref(Column column) {
  return make_expr({.kind = ExprKind::Column, .type = column.type, .index = column.id});
}

Expr constant(Value value) {
  const Type type = value.type();
  return make_expr({.kind = ExprKind::Constant, .type = type, .value = std::move(value)});
}

Expr boolean(bool value) { return constant(Value::boolean(value)); }

Expr parameter(std::uint32_t index, Type type) {
  return make_expr({.kind = ExprKind::Parameter, .type = type, .index = index});
}

Expr call(const Function& function, std::vector<Expr> arguments, Type type) {
  return make_expr({.kind = ExprKind::Call, .type = type, .arguments = std::move(arguments), .function = &function});
}

Expr cast(Expr argument, Type type) {
  return argument->type == type ? argument : make_expr({ExprKind::Cast, type, {std::move(argument)}});
}

Expr comparison(CompareOp op, Expr left, Expr right) {
  return make_expr({ExprKind::Compare, types::Bool, {std::move(left), std::move(right)}, op});
}

Expr conjunction(const std::vector<Expr>& terms) { return connect(ExprKind::And, terms); }

Expr disjunction(const std::vector<Expr>& terms) { return connect(ExprKind::Or, terms); }

Expr negation(Expr argument) { return make_expr({ExprKind::Not, types::Bool, {std::move(argument)}}); }

Expr is_null(Expr argument) { return make_expr({ExprKind::IsNull, types::Bool, {std::move(argument)}}); }

Expr case_when(std::vector<Expr> arguments, Type type) {
  return make_expr({ExprKind::Case, type, std::move(arguments)});
}

Expr coalesce(std::vector<Expr> arguments, Type type) {
  return make_expr({ExprKind::Coalesce, type, std::move(arguments)});
}

Expr with_arguments(const Expr& expr, std::vector<Expr> arguments) {
  if (arguments == expr->arguments) return expr;
  return make_expr({expr->kind, expr->type, std::move(arguments), expr->op, expr->index, expr->function, expr->value,
                    expr->subquery});
}

std::vector<Expr> conjuncts(const Expr& predicate) {
  if (!predicate || is_true(predicate)) return {};
  if (predicate->kind != ExprKind::And) return {predicate};
  std::vector<Expr> terms;
  for (const Expr& argument : predicate->arguments) {
    for (Expr& term : conjuncts(argument)) terms.push_back(std::move(term));
  }
  return terms;
}

bool is_true(const Expr& expr) {
  return expr->kind == ExprKind::Constant && !expr->value.is_null() && expr->value.as<bool>();
}

bool is_subquery(const Expr& expr) { return expr->subquery != nullptr; }

Column column_of(const Expr& reference) { return {reference->index, reference->type}; }

bool same_expr(const Expr& left, const Expr& right) {
  if (left == right) return true;
  if (!left || !right || left->kind != right->kind || left->index != right->index) return false;
  if (left->kind == ExprKind::Column) return true;
  return left->type == right->type && left->op == right->op && left->function == right->function &&
         left->subquery == right->subquery && left->value.identical(right->value) &&
         std::equal(left->arguments.begin(), left->arguments.end(), right->arguments.begin(), right->arguments.end(),
                    same_expr);
}

std::size_t hash_expr(const Expr& expr) {
  constexpr std::size_t kMultiplier = 0x9e3779b97f4a7c15;
  std::size_t hash = (static_cast<std::size_t>(expr->kind) * kMultiplier + expr->index) * kMultiplier +
                     std::hash<const Function*>{}(expr->function) + hash_value(expr->value);
  for (const Expr& argument : expr->arguments) hash = hash * kMultiplier + hash_expr(argument);
  return hash;
}

CompareOp commuted(CompareOp op) {
  switch (op) {
    case CompareOp::Less: return CompareOp::Greater;
    case CompareOp::LessEqual: return CompareOp::GreaterEqual;
    case CompareOp::Greater: return CompareOp::Less;
    case CompareOp::GreaterEqual: return CompareOp::LessEqual;
    default: return op;
  }
}

const char* symbol_of(CompareOp op) {
  constexpr const char* kSymbols[] = {"=", "<>", "<", "<=", ">", ">=", "IS NOT DISTINCT FROM"};
  return kSymbols[static_cast<std::size_t>(op)];
}

// Inlined, the move of a long name sets off a false array-bounds warning in GCC 12.
Column ColumnFactory::make(Type type, std::string name) {
  names_.push_back(std::move(name));
  return {static_cast<ColumnId>(names_.size() - 1), type};
}

}  // namespace sluice
