// Windows, and DISTINCT ON, which is a window where the source lacks it.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <set>

#include "pushdown/expressions/calls.h"
#include "pushdown/operators/operators.h"

namespace sluice::pushdown {
namespace {

using Stage = Block::Stage;

std::string frame_bound(Scope& scope, WindowFrame::Bound bound, const Expr& offset) {
  using Bound = WindowFrame::Bound;
  switch (bound) {
    case Bound::UnboundedPreceding: return "UNBOUNDED PRECEDING";
    case Bound::Preceding: return translate_operand(scope, offset).sql + " PRECEDING";
    case Bound::CurrentRow: return "CURRENT ROW";
    case Bound::Following: return translate_operand(scope, offset).sql + " FOLLOWING";
    case Bound::UnboundedFollowing: break;
  }
  return "UNBOUNDED FOLLOWING";
}

std::string frame_clause(Scope& scope, const WindowFrame& frame) {
  constexpr std::array kUnits = {" ROWS", " RANGE", " GROUPS"};
  constexpr std::array kExclusions = {"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"};
  const WindowFrame usual;
  if (frame.unit == usual.unit && frame.start == usual.start && frame.end == usual.end &&
      frame.exclusion == usual.exclusion) {
    return "";
  }
  scope.require(Feature::WindowFrames, "a window frame");
  return absl::StrCat(
      kUnits[static_cast<std::size_t>(frame.unit)], " BETWEEN ", frame_bound(scope, frame.start, frame.start_offset),
      " AND ", frame_bound(scope, frame.end, frame.end_offset), kExclusions[static_cast<std::size_t>(frame.exclusion)]);
}

// Never empty.
std::string window_clause(Scope& scope, const std::vector<Column>& partition, const std::vector<OrderKey>& order) {
  std::vector<std::string> terms;
  for (const Column& column : partition) add_grouping_terms(scope, translate_operand(scope, column_ref(column)), terms);
  const std::string sorting = write_order(scope, order);
  return absl::StrCat(terms.empty() ? "" : "PARTITION BY ", absl::StrJoin(terms, ", "),
                      sorting.empty() ? " " : " ORDER BY ", sorting);
}

bool is_constant(const OrderKey& key) { return key.operand.constant; }

// DISTINCT ON wants the keys to be the first of ORDER BY, in the same form.
std::optional<std::vector<std::string>> native_distinct_keys(Scope& scope, const DistinctOn& distinct,
                                                             const Block& block) {
  std::set<std::string> keys;
  for (const Column& column : distinct.keys) {
    const Operand key = translate_operand(scope, column_ref(column));
    if (key.constant) return std::nullopt;
    keys.insert(key.sql);
  }
  if (!scope.capabilities.has(Feature::DistinctOn) || keys.empty()) return std::nullopt;
  if (block.order.empty()) return std::vector(keys.begin(), keys.end());
  std::vector<std::string> terms;
  for (const OrderKey& key : block.order) {
    if (keys.erase(key.operand.sql) == 0) break;
    terms.push_back(ordered_form(scope.capabilities, key.operand).sql);
  }
  if (!keys.empty()) return std::nullopt;
  return terms;
}

}  // namespace

Block translate_window(Scope& scope, const Window& window, const PlanNode& node) {
  scope.require(Feature::Window, "a window function");
  Block block = translate_rows(scope, node.input(), Rows::Exact);
  if (!block.order.empty() && window.order.empty()) refuse("a window over rows in this order");
  block.order.clear();
  std::vector<OrderKey> order = order_keys(scope, window.order);
  if (block.has_subqueries || std::ranges::any_of(order, is_constant)) {
    block = nest(scope, block, node.input()->output);
    order = order_keys(scope, window.order);
  }
  const std::string clause = window_clause(scope, window.partition, order);
  for (const WindowCall& call : window.calls) {
    const CallClauses clauses{.filter = call.filter, .over = clause + frame_clause(scope, call.frame)};
    scope.columns.insert_or_assign(
        call.result.id, translate_aggregate(scope, *call.function, call.arguments, call.result.type, clauses));
  }
  block.stage = Stage::Windowed;
  return block;
}

Block translate_distinct_on(Scope& scope, const DistinctOn& distinct, const PlanNode& node) {
  Block block = translate_rows(scope, node.input(), Rows::Exact);
  if (block.has_subqueries) block = nest(scope, block, node.output);
  if (auto keys = native_distinct_keys(scope, distinct, block)) {
    block.distinct_on = std::move(*keys);
    block.stage = Stage::Distinct;
    return block;
  }
  scope.require(Feature::Window, "DISTINCT ON");
  std::vector<Operand> position = {
      {absl::StrCat("ROW_NUMBER() OVER (", window_clause(scope, distinct.keys, block.order), ")"), types::Int8}};
  block = nest_with(scope, block, node.output, position);
  block.where.push_back(absl::StrCat("(", position[0].sql, " = 1)"));
  return block;
}

}  // namespace sluice::pushdown
