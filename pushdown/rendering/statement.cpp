#include "pushdown/rendering/statement.h"

#include <algorithm>

#include "algebra/traversal.h"
#include "core/error.h"
#include "pushdown/rendering/markers.h"

namespace sluice::pushdown {
namespace {

class Surveyor {
 public:
  explicit Surveyor(const std::vector<Hole>& holes) : holes_(holes), extents_(holes.size()) {}

  Extent measure(std::string_view sql) {
    Extent extent;
    std::vector<std::size_t> depths = {0};
    const auto on_text = [&](std::string_view text) {
      extent.bytes += static_cast<double>(text.size());
      for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '(') depths.push_back(depths.back() + weight(text.substr(i + 1)));
        if (text[i] == ')' && depths.size() > 1) depths.pop_back();
        extent.depth = std::max(extent.depth, depths.back());
      }
    };
    scan_markers(sql, on_text, [&](char /*kind*/, std::size_t index) {
      if (!extents_[index]) extents_[index] = measure(holes_[index].sketch);
      extent.bytes += extents_[index]->bytes;
      extent.depth = std::max(extent.depth, depths.back() + extents_[index]->depth);
    });
    return extent;
  }

 private:
  // The levels that a bracket around this text takes of a parser's stack.
  static std::size_t weight(std::string_view inside) {
    if (inside.starts_with("SELECT")) return 3;
    return inside.starts_with("CASE") ? 2 : 1;
  }

  const std::vector<Hole>& holes_;
  std::vector<std::optional<Extent>> extents_;
};

}  // namespace

Extent extent_of(std::string_view sql, const std::vector<Hole>& holes) { return Surveyor(holes).measure(sql); }

Value value_of(const Expr& expr, const Bindings& bindings) {
  if (expr->kind == ExprKind::Constant) return expr->value;
  if (expr->kind == ExprKind::Parameter) return bindings.parameters[expr->index];
  try {
    return evaluate_once(expr, bindings);
  } catch (const SqlError& error) {
    if (error.state() == SqlState::QueryCanceled) throw;
    throw StalePlan(StalePlan::Cause::ValueNotPushed, error);
  }
}

bool is_computable(const Expr& expr, const Bindings& bindings) {
  return !contains(expr, [&](const Expr& part) {
    return (part->kind == ExprKind::Parameter && part->index >= bindings.parameters.size()) ||
           (part->kind == ExprKind::Column && bindings.outer_row == nullptr);
  });
}

std::optional<Value> known_value(const Expr& expr, const Bindings& bindings) {
  if (!is_computable(expr, bindings)) return std::nullopt;
  try {
    return value_of(expr, bindings);
  } catch (const StalePlan&) {
    return std::nullopt;
  }
}

}  // namespace sluice::pushdown
