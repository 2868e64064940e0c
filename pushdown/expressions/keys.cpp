#include "pushdown/expressions/keys.h"

#include "pushdown/expressions/expressions.h"
#include "pushdown/expressions/ordinals.h"
#include "pushdown/expressions/units.h"

namespace sluice::pushdown {

Operand translate_key(Scope& scope, const Expr& expr) {
  if (const Operand* column = encoded_column(scope, expr)) return *column;
  if (needs_ordinal(scope, expr)) {
    return {.sql = enclosed(translate_near_ordinal(scope, expr)), .type = expr->type, .is_encoded = true};
  }
  if (!needs_units(scope, expr)) return translate_operand(scope, expr);
  const Units units = translate_units(scope, expr);
  Operand key{.sql = enclosed(units.sql), .type = expr->type, .is_encoded = true};
  key.numeric.digits.scale = units.scale;
  return key;
}

const Operand* encoded_column(const Scope& scope, const Expr& expr) {
  const auto found = expr->kind == ExprKind::Column ? scope.columns.find(expr->index) : scope.columns.end();
  return found != scope.columns.end() && found->second.is_encoded ? &found->second : nullptr;
}

std::string decoded_text(const Scope& scope, const Operand& key) {
  if (is_moment(key.type)) return ordinal_text(scope, key);
  return write_step(scope, kUnitsTextStep, {key.sql, std::to_string(key.numeric.digits.scale)});
}

}  // namespace sluice::pushdown
