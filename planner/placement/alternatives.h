#pragma once

#include "planner/placement/placement.h"

namespace sluice {

// Rewrites that help only sometimes, so that the placer costs them beside the plan as it was. Each is in the file of
// its name, and gives null, or nothing, where it does not apply.

std::vector<Plan> eager_aggregations(const Plan& aggregate, Placer& placer);
Plan split_averages(const Plan& aggregate, RewriteContext& context);
Plan with_single_row_first(const JoinGraph& graph, RewriteContext& context);

// These two are in first_rows.cpp. `otherwise` is the limit in the form to fall back on.
Plan in_blocks(const Plan& limit, Placer& placer);
Plan with_first_try(const Plan& limit, const Plan& otherwise, const ColumnSet& needed, Placer& placer);
Plan with_late_columns(const Plan& limit, const ColumnSet& needed, Placer& placer);
// For a Filter on a table: what to read in place of that table, which has the same rows.
Plan skip_scan(const Plan& filter, Placer& placer);

// The plan with a KeyFilter as far down as it goes. Null if it would not reach a table.
Plan push_key_filter(const Plan& plan, const Expr& filter);

}  // namespace sluice
