#pragma once

#include "planner/rewrites/rebuilding.h"
#include "planner/rewrites/rewrite_context.h"

namespace sluice {

// The rewrites that always help, in their order. What comes out has no subqueries.
Plan rewrite(Plan plan, RewriteContext& context);

// Each is in the file of its name.
Plan simplify_expressions(const Plan& plan, RewriteContext& context);
Plan merge_shared_plans(const Plan& plan, RewriteContext& context);
Plan subqueries_to_joins(const Plan& plan, RewriteContext& context);
Plan decorrelate(const Plan& plan, RewriteContext& context);
Plan pull_up_projections(const Plan& plan, RewriteContext& context);
Plan strengthen_outer_joins(const Plan& plan, RewriteContext& context);
Plan push_filters(const Plan& plan, RewriteContext& context);
Plan filter_shared_plans(const Plan& plan, RewriteContext& context);
Plan settle_barriers(const Plan& plan, RewriteContext& context);
Plan unwrap_casts(const Plan& plan, RewriteContext& context);
Plan expand_partitions(const Plan& plan, RewriteContext& context);
Plan drop_absent_sources(const Plan& plan, RewriteContext& context);
Plan drop_empty_inputs(const Plan& plan, RewriteContext& context);
Plan prune_columns(const Plan& plan, RewriteContext& context);
Plan push_limits(const Plan& plan, RewriteContext& context);
Plan sink_carried_operations(const Plan& plan, RewriteContext& context);

Expr simplify(const Expr& expr, const RewriteContext& context);
// VALUES as the UNION ALL of one Project per row.
Plan values_as_projections(const Values& values, RewriteContext& context);

}  // namespace sluice
