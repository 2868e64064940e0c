// Before: Limit(Sort[a.x](Project(LeftJoin(a, b))))
// After:  Project(Limit(Sort[a.x](LeftJoin(Limit(Sort[a.x](a)), b))))
// A limit, with its order, sinks below projections, and is repeated on the kept side of an outer join and in each
// branch of UNION ALL.
// Must not fire on: an inner join, which can drop rows; WITH TIES; a volatile projection.

#include <algorithm>

#include "algebra/properties.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

using Order = std::vector<SortKey>;

Plan limited(const Plan& input, const Limit& limit, const Order& order);

// The values that are sorted by are computed below the limit, and the others above it.
Plan below_projection(const Plan& plan, const Limit& limit, Order order) {
  Project above = *plan->as<Project>();
  std::vector<Assignment> below;
  for (Assignment& item : above.columns) {
    const auto is_sorted = [&](const SortKey& key) { return key.column.id == item.column.id; };
    if (std::none_of(order.begin(), order.end(), is_sorted)) continue;
    if (item.value->kind == ExprKind::Column && ids_of(plan->input()->output).contains(item.value->index)) {
      for (SortKey& key : order) {
        if (is_sorted(key)) key.column.id = item.value->index;
      }
    } else {
      below.push_back(item);
      item.value = column_ref(item.column);
    }
  }
  if (below.empty()) return make_plan(std::move(above), {limited(plan->input(), limit, order)});
  const Plan sorted = make_plan(Sort{order}, {extended(plan->input(), below)});
  return make_plan(std::move(above), {make_plan(limit, {sorted})});
}

Plan with_limited_inputs(const Plan& plan, std::int64_t rows, const Order& order) {
  const Limit first_rows{constant(Value::integer(rows))};
  if (const auto* join = plan->as<Join>()) {
    const bool keeps_left =
        join->kind == JoinKind::Left || join->kind == JoinKind::Single || join->kind == JoinKind::Mark;
    if (!keeps_left || !is_subset(columns_read(Sort{order}), ids_of(plan->input()->output))) return plan;
    return with_inputs(plan, {limited(plan->input(), first_rows, order), plan->inputs[1]});
  }
  const auto* set = plan->as<SetOp>();
  if (set == nullptr || set->kind != SetOpKind::Union) return plan;
  std::size_t branch = 0;
  return map_inputs(plan, [&](const Plan& input) {
    const Substitution fed = substitution_of(*set, branch++);
    Order own = order;
    for (SortKey& key : own) {
      const Expr& value = fed.at(key.column.id);
      if (value->kind != ExprKind::Column) return input;
      key.column = column_of(value);
    }
    return limited(input, first_rows, own);
  });
}

Plan limited(const Plan& input, const Limit& limit, const Order& order) {
  if (const auto* sort = input->as<Sort>(); sort != nullptr && order.empty())
    return limited(input->input(), limit, sort->keys);
  if (const auto* project = input->as<Project>(); project != nullptr && can_inline(project->columns, {})) {
    return below_projection(input, limit, order);
  }
  const auto rows = rows_needed(limit);
  const Plan reduced = rows ? with_limited_inputs(input, *rows, order) : input;
  return make_plan(limit, {order.empty() ? reduced : make_plan(Sort{order}, {reduced})});
}

}  // namespace

Plan push_limits(const Plan& plan, RewriteContext& /*context*/) {
  return rewrite_upwards(plan, [](const Plan& node) {
    const auto* join = node->as<Join>();
    if (join != nullptr &&
        (join->kind == JoinKind::Mark || join->kind == JoinKind::Semi || join->kind == JoinKind::Anti) &&
        !intersects(columns_read(*join), ids_of(node->inputs[1]->output))) {
      // Any one row settles an EXISTS.
      return with_inputs(node, {node->input(), limited(node->inputs[1], {constant(Value::integer(1))}, {})});
    }
    const auto* limit = node->as<Limit>();
    return limit != nullptr && limit->ties.empty() ? limited(node->input(), *limit, {}) : node;
  });
}

}  // namespace sluice
