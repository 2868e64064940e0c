// Before: lateral Join(a, Aggregate[min(y)](Filter[b.k = a.k](b)))
// After:  LeftJoin[b.k = a.k](a, Aggregate[b.k; min(y)](b))
// Must not fire on: a volatile or recursive right side. That join stays lateral, and runs row by row.

#include <algorithm>
#include <utility>

#include "algebra/properties.h"
#include "planner/rewrites/unnester.h"

namespace sluice {
namespace {

Plan decorrelate_join(Join join, const Plan& left, const Plan& right, RewriteContext& context);

bool asks_only_for_existence(const Join& join) {
  return join.kind == JoinKind::Semi || join.kind == JoinKind::Anti || join.kind == JoinKind::Mark;
}

// Takes the right side's top operator into the join or above it. Null if it has to stay.
Plan peel(Join join, const Plan& left, const Plan& right, RewriteContext& context) {
  if (const auto* filter = right->as<Filter>()) {
    join.condition = conjunction({filter->predicate, join.condition});
    return decorrelate_join(join, left, right->input(), context);
  }
  const auto* project = right->as<Project>();
  if (asks_only_for_existence(join)) {
    if (project != nullptr) {
      const Substitution values = substitution_of(project->columns);
      join = std::get<Join>(map_expressions(join, [&](const Expr& expr) { return substitute(expr, values); }));
    }
    const auto* limit = right->as<Limit>();
    const bool changes_nothing = limit != nullptr && !limit->offset && constant_count(limit->count).value_or(0) > 0 &&
                                 !intersects(columns_read(join), ids_of(right->output));
    if (project == nullptr && right->as<Sort>() == nullptr && !changes_nothing) return nullptr;
    return decorrelate_join(join, left, right->input(), context);
  }
  if (join.kind != JoinKind::Inner || (project == nullptr && right->as<Expand>() == nullptr)) return nullptr;

  const Expr condition = std::exchange(join.condition, boolean(true));
  const Plan below = right->input()->output.empty() && has_exactly_one_row(right->input())
                         ? left
                         : decorrelate_join(join, left, right->input(), context);
  if (project == nullptr) return filtered(make_plan(right->op, {below}), condition);
  Project wider{passed_on(left->output)};
  wider.columns.insert(wider.columns.end(), project->columns.begin(), project->columns.end());
  return filtered(make_plan(std::move(wider), {below}), condition);
}

Plan decorrelate_join(Join join, const Plan& left, const Plan& right, RewriteContext& context) {
  std::vector<Column> correlated = outer_columns(right);
  const ColumnSet given = ids_of(left->output);
  std::erase_if(correlated, [&](Column column) { return !given.contains(column.id); });
  join.lateral = !correlated.empty();
  if (!join.lateral || is_volatile(right)) return make_plan(join, {left, right});

  const bool keeps_left = join.kind == JoinKind::Left || join.kind == JoinKind::Single;
  if (keeps_left && is_true(join.condition) && has_exactly_one_row(right)) join.kind = JoinKind::Inner;
  if (Plan peeled = peel(join, left, right, context)) return peeled;

  Unnester unnester(left, correlated, context);
  if (join.kind == JoinKind::Inner && right->as<Aggregate>() != nullptr && has_exactly_one_row(right)) {
    if (const auto total = unnester.join_total(right)) return filtered(unnester.finish(*total), join.condition);
  } else if (const auto unnested = unnester.unnest(right)) {
    join.lateral = false;
    join.condition = conjunction({conjunction(unnested->predicates), join.condition});
    return unnester.finish(make_plan(join, {unnester.outer(), unnested->plan}));
  }
  return make_plan(join, {left, right});
}

}  // namespace

Plan decorrelate(const Plan& plan, RewriteContext& context) {
  if (!context.request.settings.flag("subquery_unnesting")) return plan;
  return rewrite_upwards(plan, [&](const Plan& node) {
    const auto* join = node->as<Join>();
    if (join == nullptr || !join->lateral) return node;
    const Hint* kept = context.hints.find(HintKind::NoUnnest, node->inputs[1]);
    if (kept == nullptr) return decorrelate_join(*join, node->inputs[0], node->inputs[1], context);
    context.hints.mark_used(*kept);
    return node;
  });
}

}  // namespace sluice
