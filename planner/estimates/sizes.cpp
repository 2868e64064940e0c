#include "planner/estimates/sizes.h"

#include <algorithm>

#include "algebra/properties.h"

namespace sluice {

double operations_of(const Expr& expr) {
  if (expr->kind == ExprKind::InList) return operations_of(expr->arguments[0]) + 2;
  if (is_fixed(expr) || expr->kind == ExprKind::Column) return 0;
  // Arithmetic on numerics and work on text cost several times a comparison of integers.
  double count =
      expr->kind == ExprKind::Call && !expr->arguments.empty() && expr->arguments[0]->type.physical() > Physical::Float
          ? 3
          : 1;
  if (expr->kind == ExprKind::And || expr->kind == ExprKind::Or) count = 0;
  for (const Expr& argument : expr->arguments) count += operations_of(argument);
  return count;
}

double operations_of(const Operator& op) {
  double count = 0;
  for_each_expression(op, [&](const Expr& expr) { count += operations_of(expr); });
  return count;
}

double default_width(Type type) {
  constexpr double kTextWidth = 32;
  if (type.physical() != Physical::Bytes) return 8;
  return is_string(type) && type.typmod > 0 ? std::min<double>(typmod_length(type.typmod), kTextWidth) : kTextWidth;
}

double default_width(const std::vector<Column>& row) {
  double width = 0;
  for (const Column column : row) width += default_width(column.type);
  return width;
}

}  // namespace sluice
