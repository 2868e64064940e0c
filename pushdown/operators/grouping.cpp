// GROUP BY and grouping sets.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <set>

#include "functions/function.h"
#include "pushdown/expressions/calls.h"
#include "pushdown/expressions/keys.h"
#include "pushdown/operators/operators.h"

namespace sluice::pushdown {
namespace {

using Stage = Block::Stage;

// GROUPING() takes no more.
constexpr std::size_t kMaxGroupingSetKeys = 31;

Operand translate_aggregate_call(Scope& scope, const AggregateCall& call, bool input_is_ordered) {
  const Function& function = *call.function;
  CallClauses clauses{call.distinct, call.filter};
  if (function.has(OrderSensitive) && (call.distinct || (input_is_ordered && call.order.empty()))) {
    refuse(signature_of(function) + " over rows in this order");
  }
  if (function.has(OrderSensitive) || function.has(OrderedSet))
    clauses.order = write_order(scope, order_keys(scope, call.order));
  if (function.has(OrderedSet)) {
    if (clauses.order.empty() || function.has(Hypothetical)) refuse(signature_of(function));
    clauses.within_group = call.order.size();
  }
  return translate_aggregate(scope, function, call.arguments, call.result.type, clauses);
}

// When all rows make one group and every call skips the NULLs of one column, WHERE can leave out what stands for NULL.
// The calls then take the bare column, and min() finds its value in an index.
void filter_null_stand_ins(Scope& scope, const Aggregate& aggregate, Block& block) {
  if (!aggregate.keys.empty() || aggregate.calls.empty() || aggregate.calls[0].arguments.empty()) return;
  const Expr& argument = aggregate.calls[0].arguments[0];
  const auto column = argument->kind == ExprKind::Column ? scope.columns.find(argument->index) : scope.columns.end();
  if (column == scope.columns.end() || !column->second.has_null_stand_in()) return;
  const bool all_skip_nulls = std::ranges::all_of(aggregate.calls, [&](const AggregateCall& call) {
    return !call.function->has(SeesNulls) && call.arguments.size() == 1 && same_expr(call.arguments[0], argument);
  });
  Operand& operand = column->second;
  if (!all_skip_nulls || operand.searchability() != Searchability::All || !scope.capabilities.has(Feature::Filter))
    return;
  block.where.push_back(operand.stored_value_test());
  operand = derived_column(operand, operand.stored->sql);
}

// The key as the rest of the block sees it.
Operand grouped_key(Operand key) {
  if (key.stored && key.compared() != key.stored->sql) key.stored.reset();
  key.zero_sign.is_negative.clear();
  // Any of the group's equal values may stand for it.
  if (!key.numeric.shown_scale.empty()) key.numeric.shown_scale = "MAX(" + key.numeric.shown_scale + ')';
  return key;
}

// Returns the SQL for the number of a row's set.
std::string write_grouping_sets(const Aggregate& aggregate, const std::vector<Operand>& keys, Block& block) {
  std::vector<std::string> names;
  names.reserve(keys.size());
  for (const Operand& key : keys) names.push_back(key.compared());
  if (keys.empty() || keys.size() > kMaxGroupingSetKeys ||
      std::set(names.begin(), names.end()).size() != names.size()) {
    refuse("these grouping sets");
  }
  const std::uint32_t no_keys = (1U << keys.size()) - 1;
  std::uint32_t never_grouped = no_keys;
  std::set<std::uint32_t> seen;
  std::vector<std::string> sets;
  std::string index = absl::StrCat("(CASE GROUPING(", absl::StrJoin(names, ", "), ")");
  for (const std::vector<int>& set : aggregate.grouping_sets) {
    std::uint32_t absent = no_keys;
    std::vector<std::string> members;
    for (const int key : set) {
      absent &= ~(1U << (keys.size() - 1 - key));
      members.push_back(names[key]);
    }
    if (!seen.insert(absent).second) refuse("a repeated grouping set");
    never_grouped &= absent;
    absl::StrAppend(&index, " WHEN ", absent, " THEN ", sets.size());
    sets.push_back(absl::StrCat("(", absl::StrJoin(members, ", "), ")"));
  }
  if (never_grouped != 0) refuse("these grouping sets");
  block.group_by = {absl::StrCat("GROUPING SETS (", absl::StrJoin(sets, ", "), ")")};
  return index + " END)";
}

}  // namespace

Block translate_grouping(Scope& scope, const Aggregate& aggregate, const PlanNode& node) {
  const bool has_sets = !aggregate.grouping_sets.empty();
  scope.require(Feature::Aggregate, "GROUP BY");
  if (has_sets) scope.require(Feature::GroupingSets, "GROUPING SETS");
  Block block = translate_rows(scope, node.input(), Rows::Exact);
  const bool input_is_ordered = !block.order.empty();
  block.order.clear();
  if (block.has_subqueries) block = nest(scope, block, node.input()->output);

  filter_null_stand_ins(scope, aggregate, block);
  std::vector<Operand> keys;
  for (const Assignment& key : aggregate.keys) keys.push_back(translate_key(scope, key.value));
  // A constant in GROUP BY is a position, and in a grouping set an expression is also matched inside others.
  const bool all_constant = std::ranges::all_of(keys, [](const Operand& key) { return key.constant; });
  const bool all_columns = std::ranges::all_of(keys, [](const Operand& key) { return key.is_column; });
  if (!keys.empty() && (all_constant || (has_sets && !all_columns))) {
    block = nest_with(scope, block, node.input()->output, keys);
  }
  for (const AggregateCall& call : aggregate.calls) {
    scope.columns.insert_or_assign(call.result.id, translate_aggregate_call(scope, call, input_is_ordered));
    block.aggregates.insert(call.result.id);
  }
  if (has_sets) {
    scope.columns.insert_or_assign(aggregate.set_index.id,
                                   Operand{write_grouping_sets(aggregate, keys, block), types::Int4});
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!has_sets) add_grouping_terms(scope, keys[i], block.group_by);
    keys[i].nullable = keys[i].nullable || has_sets;
    scope.columns.insert_or_assign(aggregate.keys[i].column.id, grouped_key(std::move(keys[i])));
  }
  block.stage = Stage::Grouped;
  block.is_one_group = keys.empty();
  return block;
}

}  // namespace sluice::pushdown
