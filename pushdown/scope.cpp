#include "pushdown/scope.h"

#include <algorithm>

#include "algebra/traversal.h"
#include "core/error.h"
#include "functions/source_function.h"
#include "pushdown/rendering/markers.h"

namespace sluice::pushdown {

Scope::Scope(const TranslationContext& translation_context)
    : context(translation_context), capabilities(capabilities_of(translation_context.source)) {}

bool Scope::is_value(const Expr& expr) const {
  return !contains(expr, [this](const Expr& part) {
    if (part->kind == ExprKind::Column) return columns.contains(part->index);
    return part->kind == ExprKind::KeyFilter || is_subquery(part) ||
           (part->function != nullptr &&
            (part->function->volatility == Volatile || is_source_function(*part->function)));
  });
}

std::optional<Value> Scope::present_value(const Expr& expr) const {
  return known_value(expr, {context.session, context.parameters});
}

bool Scope::assume(const Expr& expr, const std::function<bool(const Value&)>& test) {
  if (!is_value(expr)) return false;
  const std::optional<Value> value = present_value(expr);
  if (!value || !test(*value)) return false;
  if (expr->kind != ExprKind::Constant) {
    statement.guards.emplace_back([expr, test](const Bindings& bindings) {
      const std::optional<Value> now = known_value(expr, bindings);
      return now && test(*now);
    });
  }
  return true;
}

bool Scope::assume(bool (*test)(const EvalContext&)) {
  if (!test(context.session)) return false;
  statement.guards.emplace_back([test](const Bindings& bindings) { return test(bindings.context); });
  return true;
}

Value Scope::assume_unchanged(const Expr& expr) {
  const Value given = is_value(expr) ? present_value(expr).value_or(Value()) : Value();
  if (!assume(expr, [given](const Value& value) { return value.identical(given); })) {
    refuse("this " + type_name(expr->type) + " in place of a constant");
  }
  return given;
}

Expr Scope::stand_in(Operand operand) {
  const Column column{next_stand_in_++, operand.type};
  columns.emplace(column.id, std::move(operand));
  return column_ref(column);
}

std::string Scope::add_hole(Hole hole) {
  const Bindings bindings{context.session, context.parameters};
  const auto fails = [&](const Expr& expr) { return is_computable(expr, bindings) && !known_value(expr, bindings); };
  if (context.single_use && std::ranges::any_of(hole.values, fails)) throw Refusal{"a value fails to compute"};
  statement.holes.push_back(std::move(hole));
  return marker(kHoleMarker, statement.holes.size() - 1);
}

void Scope::require_type(Type type) const {
  const bool is_foreign = type.detail != nullptr && type.detail->source != context.source.name;
  if (is_foreign || capabilities.rule_for(type) == nullptr) refuse("the type " + type_name(type));
  if (type.collation > Collation::C) refuse("an ICU collation");
}

void Scope::require(Feature feature, std::string_view construct) const {
  if (!capabilities.has(feature)) refuse(construct);
}

void Scope::require_size(std::string_view sql) const {
  const Limits& limits = capabilities.limits;
  const Extent extent = extent_of(sql, statement.holes);
  if (limits.statement_bytes != 0 && extent.bytes > static_cast<double>(limits.statement_bytes)) {
    throw Refusal{"the statement would be longer than its max_statement_bytes"};
  }
  if (limits.depth != 0 && extent.depth > limits.depth) throw Refusal{"the statement would nest past its max_depth"};
}

void Scope::require_terms(std::size_t count) const {
  const std::size_t limit = capabilities.limits.terms;
  if (limit != 0 && count > limit) throw Refusal{std::string(kTooManyTerms)};
}

void Scope::count_table() {
  if (++tables > capabilities.profile.max_tables) throw Refusal{"it would read more than its max_tables"};
}

}  // namespace sluice::pushdown
