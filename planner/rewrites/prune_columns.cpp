// Before: Project[a.x](LeftJoin[a.k = b.key](a, b))    After: a, scanning x alone
// Removes the columns, calls, joins and sorts that nothing above needs.
// Must not fire on: a volatile value; a left join that can match twice; an inner join on anything but an enforced key.

#include <algorithm>

#include "algebra/properties.h"
#include "catalog/native_query.h"
#include "functions/function.h"
#include "planner/rewrites/foreign_key_joins.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

// The items at the places where `columns` is needed.
template <class Item>
std::vector<Item> keep_needed(const std::vector<Item>& items, const std::vector<Column>& columns,
                              const ColumnSet& needed) {
  std::vector<Item> kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (needed.contains(columns[i].id)) kept.push_back(items[i]);
  }
  return kept;
}

Operator without_unneeded(Operator op, const ColumnSet& needed) {
  const auto is_unneeded = [&](const auto& call) { return !needed.contains(call.result.id); };
  const auto trim = [&](std::vector<Column>& columns, auto&... parallel) {
    ((parallel = keep_needed(parallel, columns, needed)), ...);
    columns = keep_needed(columns, columns, needed);
  };
  std::visit(Overloaded{
                 [&](Scan& scan) {
                   if (!is_native(*scan.table)) trim(scan.columns, scan.positions);
                 },
                 [&](SharedScan& scan) { trim(scan.columns, scan.shared_columns); },
                 [&](Values& values) {
                   for (auto& row : values.rows) row = keep_needed(row, values.columns, needed);
                   trim(values.columns);
                 },
                 [&](SetOp& set) {
                   if (set.kind != SetOpKind::Union) return;
                   for (auto& columns : set.input_columns) columns = keep_needed(columns, set.columns, needed);
                   trim(set.columns);
                 },
                 [&](Project& project) {
                   std::erase_if(project.columns, [&](const Assignment& item) {
                     return !needed.contains(item.column.id) && !is_volatile(item.value);
                   });
                 },
                 [&](Aggregate& aggregate) { std::erase_if(aggregate.calls, is_unneeded); },
                 [&](Window& window) { std::erase_if(window.calls, is_unneeded); },
                 [](auto&) {},
             },
             op);
  return op;
}

bool is_unused_join(const Plan& plan, const ColumnSet& needed) {
  const auto* join = plan->as<Join>();
  if (join == nullptr) return false;
  if (join->kind == JoinKind::Mark) return !needed.contains(join->mark.id);
  if (join->kind != JoinKind::Single && join->kind != JoinKind::Left) return false;
  return !intersects(ids_of(plan->inputs[1]->output), needed) &&
         (join->kind == JoinKind::Single || matches_at_most_once(plan->inputs[1], join->condition));
}

bool does_nothing(const Operator& op, bool order_matters) {
  if (const auto* project = std::get_if<Project>(&op)) return substitution_of(project->columns).empty();
  if (const auto* window = std::get_if<Window>(&op)) return window->calls.empty();
  if (const auto* filter = std::get_if<Filter>(&op)) return conjuncts(filter->predicate).empty();
  return std::holds_alternative<Sort>(op) && !order_matters;
}

bool input_order_matters(const Operator& op, bool output_order_matters) {
  return std::visit(Overloaded{
                        [](const Aggregate& aggregate) {
                          return std::any_of(
                              aggregate.calls.begin(), aggregate.calls.end(),
                              [](const AggregateCall& call) { return call.function->has(OrderSensitive); });
                        },
                        [&](const Join& join) { return join.lateral && output_order_matters; },
                        [](const Sort&) { return false; },
                        [&](const Filter&) { return output_order_matters; },
                        [&](const Project&) { return output_order_matters; },
                        [](const auto&) { return true; },
                    },
                    op);
}

class Pruner {
 public:
  explicit Pruner(RewriteContext& context) : needed_(context.result), hints_(context.hints) {}

  // `needed_` may name columns of other parts of the query too. It only grows, since a column that one reader needs
  // is defined in one place, below all of its readers.
  Plan prune(const Plan& plan, bool order_matters) {
    if (is_unused_join(plan, needed_)) return prune(plan->input(), order_matters);
    if (const Plan kept = without_optional_input(plan)) return prune(kept, order_matters);
    if (const Plan kept = without_referenced_table(plan, needed_)) {
      removed_table_ = true;
      return prune(kept, order_matters);
    }
    Operator op = without_unneeded(plan->op, needed_);
    if (does_nothing(op, order_matters)) return prune(plan->input(), order_matters);
    if (const auto* total = std::get_if<Aggregate>(&op);
        total != nullptr && total->calls.empty() && has_exactly_one_row(plan)) {
      return one_row();
    }
    needed_.merge(columns_read(op));
    if (const auto* scan = std::get_if<SharedScan>(&op)) needed_.merge(ids_of(scan->shared_columns));

    // From the right, since a lateral input and the body of a With read the input to their left.
    std::vector<Plan> inputs(plan->inputs.size());
    for (std::size_t i = inputs.size(); i-- > 0;)
      inputs[i] = prune(plan->inputs[i], input_order_matters(op, order_matters));
    return make_plan(std::move(op), std::move(inputs));
  }

  bool removed_table() const { return removed_table_; }

 private:
  // The other input of a join with an unneeded OPTIONAL item, or null.
  Plan without_optional_input(const Plan& plan) {
    const auto* join = plan->as<Join>();
    if (join == nullptr || hints_.empty()) return nullptr;
    for (const std::size_t side : {1, 0}) {
      const bool can_go = side == 1 ? join->kind == JoinKind::Inner || join->kind == JoinKind::Left
                                    : join->kind == JoinKind::Inner && !join->lateral;
      const Hint* hint = can_go ? hints_.find(HintKind::Optional, plan->inputs[side]) : nullptr;
      if (hint == nullptr || intersects(ids_of(plan->inputs[side]->output), needed_)) continue;
      hints_.mark_used(*hint);
      return plan->inputs[1 - side];
    }
    return nullptr;
  }

  ColumnSet needed_;
  HintBook& hints_;
  bool removed_table_ = false;
};

}  // namespace

Plan prune_columns(const Plan& plan, RewriteContext& context) {
  Pruner pruner(context);
  const Plan pruned = pruner.prune(plan, true);
  // The table that referred to the one that went may be unneeded in its turn.
  return pruner.removed_table() ? prune_columns(pruned, context) : pruned;
}

}  // namespace sluice
