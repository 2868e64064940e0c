#include "executor/rows/projection.h"

#include <algorithm>

#include "algebra/traversal.h"

namespace sluice::execution {

Projection Projection::of_columns(std::span<const Column> layout, std::span<const Column> columns,
                                  std::span<const Column> typed_as) {
  Projection projection(layout);
  for (const Column& column : columns) projection.add(column_ref(column));
  if (!typed_as.empty()) projection.types_ = types_of(typed_as);
  return projection;
}

std::size_t Projection::add(const Expr& expr) {
  const auto column =
      expr->kind == ExprKind::Column ? std::ranges::find(layout_, expr->index, &Column::id) : layout_.end();
  Item& item = items_.emplace_back(Item{expr, static_cast<std::size_t>(column - layout_.begin()), std::nullopt});
  if (column == layout_.end()) item.evaluator.emplace(expr, layout_);
  types_.push_back(expr->type);
  return items_.size() - 1;
}

std::size_t Projection::add_once(const Expr& expr) {
  const auto found = std::ranges::find_if(items_, [&](const Item& item) { return same_expr(item.expr, expr); });
  return found == items_.end() || is_volatile(expr) ? add(expr) : found - items_.begin();
}

Batch Projection::apply(const Batch& batch, const Bindings& bindings) const {
  Batch result{{}, batch.rows};
  result.columns.reserve(items_.size());
  for (const Item& item : items_) {
    const Type type = types_[result.columns.size()];
    Vector& column = result.columns.emplace_back(item.evaluator ? item.evaluator->evaluate(batch, bindings).flattened()
                                                                : batch.columns[item.position]);
    const bool stays_text = column.type().is(TypeId::Unknown) && !item.evaluator;
    if (column.type() != type && !stays_text) column = column.retyped(type);
  }
  return result;
}

}  // namespace sluice::execution
