#include "pushdown/translator.h"

#include <algorithm>

#include "pushdown/digits.h"
#include "pushdown/expressions.h"
#include "pushdown/operators.h"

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
    return std::any_of(project.columns.begin(), project.columns.end(),
                       [&](const Assignment& column) { return test(column.value); });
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
  for (const Assignment& column : project.columns) operands.push_back(translate_output(scope, column.value));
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
  block.order = order_keys(scope, sort.keys);
  return block;
}

std::size_t count_row_sources(const Plan& plan) {
  std::size_t count = plan->inputs.empty() ? 1 : 0;
  for (const Plan& input : plan->inputs) count += count_row_sources(input);
  return count;
}

// Whether the value is a column that the connector decodes, scale and all, as it does in a plain scan.
bool is_read_as_stored(const Operand& operand) {
  if (!operand.stored) return false;
  const Type stored = operand.stored->column->type;
  if (operand.sql.empty() || (is_string(operand.type) && is_string(stored))) return true;
  return operand.type.is(TypeId::Numeric) ? operand.type == stored : operand.type.same_base(stored);
}

std::string returned_form(Scope& scope, const Operand& operand, SourceColumn& column) {
  if (is_read_as_stored(operand)) {
    const StoredColumn& stored = *operand.stored;
    column.origin = stored.origin();
    column.retyped = stored.column->retyped;
    // A folded conditional has no typmod, and SQLite's decimals get their scale from it.
    if (column.type == types::Numeric && stored.column->type.is(TypeId::Numeric)) column.type = stored.column->type;
    return stored.rule != nullptr && stored.rule->output ? stored.fill(stored.rule->output, {stored.sql}) : stored.sql;
  }
  if (!operand.returned.value_or(scope.capabilities.rule_for(operand.type)->returned)) {
    refuse("returning this " + type_name(operand.type));
  }
  return with_shown_scale(scope.capabilities, operand);
}

std::shared_ptr<const Translation> translate_statement(Scope& scope, const Plan& fragment) {
  scope.reads_one_table = count_row_sources(fragment) == 1;
  const Block block = translate_plan(scope, fragment, Rows::Rechecked);
  Statement& statement = scope.statement;
  std::vector<std::string> items;
  for (const Column& column : fragment->output) {
    statement.columns.push_back({column.type, {}});
    items.push_back(returned_form(scope, scope.columns.at(column.id), statement.columns.back()));
  }
  statement.sql = write_select(scope, block, items, true);
  scope.require_size(statement.sql);
  return make_translation(scope.capabilities, std::move(statement), fragment);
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

namespace sluice {

TranslationResult translate(const Plan& fragment, const TranslationContext& context) {
  pushdown::Scope scope(context);
  try {
    return {pushdown::translate_statement(scope, fragment), {}};
  } catch (const pushdown::Refusal& refusal) {
    return {nullptr, refusal.reason};
  }
}

Verdict check_predicate(const Expr& predicate, std::span<const Plan> inputs, const TranslationContext& context) {
  pushdown::Scope scope(context);
  try {
    scope.require(pushdown::Feature::Filter, "WHERE");
    for (const Plan& input : inputs) translate_rows(scope, input, pushdown::Rows::Rechecked);
  } catch (const pushdown::Refusal& refusal) {
    return {Fidelity::Refused, refusal.reason};
  }
  scope.weakened_because.clear();
  if (!translate_superset(scope, predicate)) return {Fidelity::Refused, scope.weakened_because};
  return {scope.weakened_because.empty() ? Fidelity::Exact : Fidelity::Superset, scope.weakened_because};
}

}  // namespace sluice
