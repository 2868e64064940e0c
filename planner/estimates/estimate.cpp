#include "planner/estimates/estimate.h"

#include <algorithm>
#include <unordered_set>

#include "core/compare.h"
#include "planner/estimates/distribution.h"
#include "planner/estimates/sizes.h"

namespace sluice {
namespace {

double count_distinct(const Vector& values) {
  std::vector<std::uint64_t> hashes(values.size());
  mix_hashes(values.flattened(), hashes);
  return static_cast<double>(std::unordered_set(hashes.begin(), hashes.end()).size());
}

}  // namespace

const ColumnEstimate* Estimate::find(const Expr& expr) const {
  if (expr->kind == ExprKind::Cast) return find(expr->arguments[0]);
  const auto found = expr->kind == ExprKind::Column ? columns.find(expr->index) : columns.end();
  return found == columns.end() ? nullptr : &found->second;
}

bool Estimate::is_read_by(const Expr& expr) const {
  return contains(expr,
                  [&](const Expr& node) { return node->kind == ExprKind::Column && columns.contains(node->index); });
}

void Estimate::set_rows(double count) {
  constexpr double kMostRows = 1e18;
  rows = std::clamp(count, 1.0, kMostRows);
  for (auto& entry : columns) entry.second.distinct = std::min(entry.second.distinct, rows);
}

std::optional<double> distinct_together(const TableStatistics& table, const std::vector<int>& positions) {
  for (const ColumnGroup& group : table.groups) {
    if (std::is_permutation(group.columns.begin(), group.columns.end(), positions.begin(), positions.end()))
      return group.distinct;
  }
  return std::nullopt;
}

std::optional<double> distinct_together(const std::vector<Expr>& columns, const Estimate& input) {
  const TableStatistics* table = nullptr;
  std::vector<int> positions;
  for (const Expr& expr : columns) {
    const ColumnEstimate* column = input.find(expr);
    if (column == nullptr || column->table == nullptr || (table != nullptr && table != column->table))
      return std::nullopt;
    table = column->table;
    positions.push_back(static_cast<int>(column->statistics - table->columns.data()));
  }
  return positions.size() > 1 ? distinct_together(*table, positions) : std::nullopt;
}

ColumnEstimate estimate_value(const Expr& expr, const Estimate& input, const EstimationContext& context) {
  if (const ColumnEstimate* column = expr->kind == ExprKind::Column ? input.find(expr) : nullptr) return *column;
  ColumnEstimate value{.width = default_width(expr->type), .guessed = false};
  for (const ColumnId id : columns_read(expr)) {
    const auto found = input.columns.find(id);
    if (found == input.columns.end()) continue;
    value.domain = std::max(value.domain, found->second.domain);
    value.distinct *= found->second.distinct;
    value.guessed = value.guessed || found->second.guessed;
  }
  if (expr->type.is(TypeId::Bool)) {
    value.domain = 2;
  } else if (const auto sample = sample_expression(expr, input, context.bindings)) {
    const double seen = count_distinct(sample->values);
    if (sample->complete || seen * 2 < static_cast<double>(sample->shares.size()))
      value.domain = std::max(seen - 1, 1.0);
  } else if (is_volatile(expr)) {
    value.domain = value.distinct = input.rows;
  }
  value.distinct = std::min({value.distinct, value.domain, input.rows});
  return value;
}

}  // namespace sluice
