#include "pushdown/operators/operators.h"

#include <algorithm>

#include "pushdown/expressions/expressions.h"
#include "pushdown/expressions/keys.h"

namespace sluice::pushdown {
namespace {

using Stage = Block::Stage;

Block translate_filter(Scope& scope, const Filter& filter, const PlanNode& node, Rows rows) {
  scope.require(Feature::Filter, "WHERE");
  Block block = translate_plan(scope, node.input(), rows);
  // Some sources know a grouping key in HAVING only if it is selected too.
  const bool is_having = block.stage == Stage::Grouped && is_subset(columns_read(filter.predicate), block.aggregates);
  if (block.stage != Stage::Rows && !is_having) block = nest(scope, block, node.input()->output);
  std::vector<std::string>& terms = is_having ? block.having : block.where;
  if (!filter.rechecked || rows == Rows::Exact) {
    add_conditions(scope, filter.predicate, terms);
    return block;
  }
  for (const Expr& term : conjuncts(filter.predicate)) {
    if (std::optional<std::string> sql = translate_superset(scope, term)) terms.push_back(std::move(*sql));
  }
  return block;
}

Block translate_project(Scope& scope, const Project& project, const PlanNode& node, Rows rows) {
  Block block = translate_plan(scope, node.input(), rows);
  const auto any_value = [&](const std::function<bool(const Expr&)>& test) {
    return std::ranges::any_of(project.columns, [&](const Assignment& column) { return test(column.value); });
  };
  const auto is_aggregate = [&](const Expr& value) { return intersects(columns_read(value), block.aggregates); };
  const auto is_computed = [](const Expr& value) { return value->kind != ExprKind::Column; };
  // A select list that names no aggregate would no longer make the rows one group.
  const bool loses_group = block.is_one_group && !project.columns.empty() && !any_value(is_aggregate);
  if (loses_group || (block.stage == Stage::Windowed && any_value(is_computed))) {
    block = nest(scope, block, node.input()->output);
  }
  std::vector<Operand> operands;
  operands.reserve(project.columns.size());
  for (const Assignment& column : project.columns) {
    const Operand* encoded = encoded_column(scope, column.value);
    operands.push_back(encoded != nullptr ? *encoded : translate_output(scope, column.value));
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Assignment& column = project.columns[i];
    if (!block.aggregates.empty() && !scope.is_value(column.value) &&
        is_subset(columns_read(column.value), block.aggregates)) {
      block.aggregates.insert(column.column.id);
    }
    scope.columns.insert_or_assign(column.column.id, std::move(operands[i]));
  }
  return block;
}

Block translate_sort(Scope& scope, const Sort& sort, const PlanNode& node, Rows rows) {
  scope.require(Feature::Sort, "ORDER BY");
  Block block = translate_plan(scope, node.input(), rows);
  if (block.stage >= Stage::Distinct) block = nest(scope, block, node.input()->output);
  block.order.clear();
  for (const SortKey& key : sort.keys) {
    block.order.push_back({translate_key(scope, column_ref(key.column)), key.descending, key.nulls_first});
  }
  return block;
}

}  // namespace

void add_conditions(Scope& scope, const Expr& predicate, std::vector<std::string>& terms) {
  for (const Expr& term : conjuncts(predicate)) terms.push_back(translate_predicate(scope, term, Use::Condition));
}

Block translate_plan(Scope& scope, const Plan& plan, Rows rows) {
  const PlanNode& node = *plan;
  return std::visit(Overloaded{
                        [&](const Scan& op) { return translate_scan(scope, op); },
                        [&](const Values& op) { return translate_values(scope, op); },
                        [&](const Shipped& op) { return translate_shipped(scope, op); },
                        [&](const Filter& op) { return translate_filter(scope, op, node, rows); },
                        [&](const Project& op) { return translate_project(scope, op, node, rows); },
                        [&](const Sort& op) { return translate_sort(scope, op, node, rows); },
                        [&](const Join& op) { return translate_join(scope, op, node, rows); },
                        [&](const Aggregate& op) { return translate_grouping(scope, op, node); },
                        [&](const Window& op) { return translate_window(scope, op, node); },
                        [&](const Limit& op) { return translate_limit(scope, op, node); },
                        [&](const DistinctOn& op) { return translate_distinct_on(scope, op, node); },
                        [&](const SetOp& op) { return translate_set_op(scope, op, node); },
                        [](const Expand&) -> Block { refuse("a set-returning function"); },
                        [](const auto&) -> Block { refuse("WITH"); },
                    },
                    node.op);
}

Block translate_rows(Scope& scope, const Plan& plan, Rows rows) {
  Block block = translate_plan(scope, plan, rows);
  return block.stage == Stage::Rows ? block : nest(scope, block, plan->output);
}

}  // namespace sluice::pushdown
