#pragma once

#include "planner/placement/placer.h"

namespace sluice {

// Rewrites that help only sometimes, so that the placer costs them beside the plan as it was. Each is in the file of
// its name, and gives null, or nothing, where it does not apply.

// For an Aggregate.
std::vector<Plan> eager_aggregations(const Plan& plan, Placer& placer);
Plan split_averages(const Plan& plan, RewriteContext& context);

// For a join region.
enum class Merging : std::uint8_t { EqualFilters, AnyFilters };
Plan with_merged_totals(const JoinGraph& graph, Merging merging, Placer& placer);
Plan with_single_row_first(const JoinGraph& graph, RewriteContext& context);

// For a Limit. The first two are in first_rows.cpp, and `otherwise` is the limit in the form to fall back on.
Plan in_blocks(const Plan& plan, Placer& placer);
Plan with_first_try(const Plan& plan, const Plan& otherwise, const ColumnSet& needed, Placer& placer);
Plan with_late_columns(const Plan& plan, const ColumnSet& needed, Placer& placer);
// For a Filter on a table: what to read in place of that table, which has the same rows.
Plan skip_scan(const Plan& plan, Placer& placer);

// The plan with a KeyFilter as far down as it goes. Null if it would not reach a table.
Plan push_key_filter(const Plan& plan, const Expr& filter);

}  // namespace sluice
