#include <algorithm>

#include "sql/binding/expressions/expressions.h"
#include "sql/binding/types/coercion.h"
#include "sql/binding/types/comparisons.h"
#include "sql/binding/types/function_resolution.h"

namespace sluice::binding {

SortOperand sort_operand(Scope& scope, const Operand& value, const PgQuery__SortBy& node) {
  SortOperand key{resolve_unknown(scope.binding, value), node.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_DESC};
  require_ordering(key.value);
  if (node.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_USING) {
    const std::string symbol = operator_symbol(scope, {node.use_op, node.n_use_op}, node.location);
    if (!comparison_named(symbol)) resolve_operator(scope.binding, symbol, {key.value, key.value}, node.location);
    if (symbol == "~<~" || symbol == "~>~") {
      throw unsupported("ORDER BY ... USING " + symbol)
          .with_hint(R"(COLLATE "C" gives the same order.)")
          .at(node.location);
    }
    if (symbol != "<" && symbol != ">") {
      throw SqlError(SqlState::WrongObjectType, "operator {} is not a valid ordering operator", symbol)
          .at(node.location);
    }
    key.descending = symbol == ">";
  }
  const bool unsaid = node.sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_DEFAULT;
  key.nulls_first = unsaid ? key.descending : node.sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_FIRST;
  return key;
}

std::vector<SortOperand> bind_sort_operands(Scope& scope, pg::Nodes nodes) {
  std::vector<SortOperand> order;
  for (const pg::Node* node : nodes) {
    order.push_back(sort_operand(scope, bind_expression(scope, *node->sort_by->node), *node->sort_by));
  }
  return order;
}

bool same_order(const std::vector<SortOperand>& left, const std::vector<SortOperand>& right) {
  return std::ranges::equal(left, right, [](const auto& mine, const auto& theirs) {
    return same_expr(mine.value.expr, theirs.value.expr) && mine.descending == theirs.descending &&
           mine.nulls_first == theirs.nulls_first;
  });
}

}  // namespace sluice::binding
