#include "planner/rewrites/rewrites.h"

#include <cassert>
#include <utility>

#include "algebra/describe.h"

namespace sluice {
namespace {

struct Pass {
  const char* name;
  Plan (*apply)(const Plan&, RewriteContext&);
};

constexpr Pass kPasses[] = {
    {"merge_shared_plans", merge_shared_plans},
    {"subqueries_to_joins", subqueries_to_joins},
    {"prune_columns", prune_columns},
    {"pull_up_projections", pull_up_projections},
    {"simplify_expressions", simplify_expressions},
    // Before decorrelation too, so that the values that a subquery is computed for are already filtered.
    {"push_filters", push_filters},
    {"decorrelate", decorrelate},
    {"pull_up_projections", pull_up_projections},
    {"simplify_expressions", simplify_expressions},
    {"strengthen_outer_joins", strengthen_outer_joins},
    {"push_filters", push_filters},
    {"filter_shared_plans", filter_shared_plans},
    {"settle_barriers", settle_barriers},
    {"unwrap_casts", unwrap_casts},
    {"expand_partitions", expand_partitions},
    {"drop_absent_sources", drop_absent_sources},
    {"drop_empty_inputs", drop_empty_inputs},
    {"prune_columns", prune_columns},
    {"pull_up_projections", pull_up_projections},
    {"simplify_expressions", simplify_expressions},
    {"push_limits", push_limits},
    {"sink_carried_operations", sink_carried_operations},
    {"prune_columns", prune_columns},
};

}  // namespace

Plan rewrite(Plan plan, RewriteContext& context) {
  for (const Pass pass : kPasses) {
    const Plan before = std::exchange(plan, pass.apply(plan, context));
    if (context.request.debug_log != nullptr && describe(plan, context.columns) != describe(before, context.columns)) {
      context.log([&] { return fmt::format("After {}:\n{}", pass.name, describe(plan, context.columns)); });
    }
    assert(outer_columns(plan).empty() && is_subset(context.result, ids_of(plan->output)));
  }
  return plan;
}

}  // namespace sluice
