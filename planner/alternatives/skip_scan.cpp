// Before: Filter[b = 5](t), with an index on (a, b)
// After:  Filter[b = 5 AND (a IN (1, 2, 3) OR a < 1 OR a > 3 OR a IS NULL)](t)
// Spelling out the few values of the leading column lets the source use the index. The added term holds for every
// value, listed or not, so stale statistics cost only time.
// Must not fire: when the filter can use some index as it is.

#include <algorithm>

#include "algebra/properties.h"
#include "core/compare.h"
#include "planner/alternatives/alternatives.h"

namespace sluice {
namespace {

constexpr std::size_t kMostValues = 32;

// In order; none if there are too many, or they are not known.
std::vector<Value> few_values_of(const ColumnStatistics& statistics, Type type) {
  std::vector<Value> values;
  if (type.physical() == Physical::Int && !statistics.min.is_null() && !statistics.max.is_null()) {
    const auto first = statistics.min.as<std::int64_t>();
    const std::uint64_t steps =
        static_cast<std::uint64_t>(statistics.max.as<std::int64_t>()) - static_cast<std::uint64_t>(first);
    for (std::uint64_t i = 0; steps < kMostValues && i <= steps; ++i)
      values.push_back(Value::integer(first + static_cast<std::int64_t>(i), type));
    if (!values.empty()) return values;
  }
  if (statistics.common_values.size() > kMostValues ||
      statistics.distinct.value_or(kMostValues + 1) > static_cast<double>(statistics.common_values.size())) {
    return {};
  }
  for (const CommonValue& common : statistics.common_values) values.push_back(common.value);
  std::sort(values.begin(), values.end(), [](const Value& a, const Value& b) { return compare(a, b) < 0; });
  return values;
}

// Without statistics of its values: all that the type has, or the small numbers that a column of few integers usually
// holds. None if those are more than `most`.
std::vector<Value> likely_values_of(const ColumnStatistics& statistics, Type type, std::int64_t most) {
  std::int64_t count = 0;
  if (type.is(TypeId::Bool)) count = 2;
  if (type.is(TypeId::Enum)) count = std::ssize(type.detail->labels);
  if (is_integer(type) && statistics.distinct && *statistics.distinct <= static_cast<double>(most)) count = most;
  std::vector<Value> values;
  for (std::int64_t value = 0; value < count && count <= most; ++value) values.push_back(Value::integer(value, type));
  return values;
}

Expr enumeration(const Expr& column, const std::vector<Value>& values) {
  std::vector<Expr> arms = {is_null(column), comparison(CompareOp::Less, column, constant(values.front())),
                            comparison(CompareOp::Greater, column, constant(values.back()))};
  for (std::size_t i = 0; i < values.size(); ++i) {
    arms.push_back(comparison(CompareOp::Equal, column, constant(values[i])));
    if (i == 0 || (column->type.physical() == Physical::Int &&
                   values[i - 1].as<std::int64_t>() + 1 == values[i].as<std::int64_t>()))
      continue;
    arms.push_back(conjunction({comparison(CompareOp::Greater, column, constant(values[i - 1])),
                                comparison(CompareOp::Less, column, constant(values[i]))}));
  }
  return disjunction(arms);
}

}  // namespace

Plan skip_scan(const Plan& plan, Placer& placer) {
  constexpr double kFewestRows = 10'000;
  constexpr double kLargestShare = 0.02;
  const Scan* scan = plan->input()->as<Scan>();
  if (scan == nullptr) return nullptr;
  const Estimate& table = placer.estimator().of(plan->input());
  if (table.rows < kFewestRows || !placer.work().is_full_scan(plan)) return nullptr;
  for (const Index& index : scan->table->indexes) {
    if (!index.ordered || index.columns.size() < 2) continue;
    const TableColumn& leading = scan->table->columns[index.columns[0]];
    const auto second = column_at(*scan, index.columns[1]);
    std::vector<Expr> terms = conjuncts(plan->as<Filter>()->predicate);
    std::erase_if(terms, [&](const Expr& term) {
      const bool compares = term->kind == ExprKind::Compare || term->kind == ExprKind::InList;
      return !compares || term->arguments[0]->kind != ExprKind::Column || term->arguments[0]->index != second ||
             !is_fixed(term->arguments[1]);
    });
    if (!leading.binary_order || selectivity(conjunction(terms), table, placer.estimator().context()) > kLargestShare)
      continue;
    const TableStatistics* known = scan->table->statistics.get();
    const ColumnStatistics statistics =
        known != nullptr && !known->columns.empty() ? known->columns[index.columns[0]] : ColumnStatistics();
    const std::int64_t most_guessed = placer.context().request.settings.integer("mdam_no_stats_positions_threshold");
    const std::vector<Value> values = statistics.min.is_null() && statistics.common_values.empty()
                                          ? likely_values_of(statistics, leading.type, most_guessed)
                                          : few_values_of(statistics, leading.type);
    if (values.empty()) continue;

    Scan wider = *scan;
    if (!column_at(wider, index.columns[0])) {
      wider.columns.push_back(placer.context().columns.make(leading.type, leading.name));
      wider.positions.push_back(index.columns[0]);
    }
    const Expr column = column_ref({*column_at(wider, index.columns[0]), leading.type});
    return filtered(make_plan(std::move(wider)), enumeration(column, values));
  }
  return nullptr;
}

}  // namespace sluice
