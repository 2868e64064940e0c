#pragma once

#include <vector>

#include "pushdown/operators/select_block.h"

namespace sluice::pushdown {

// Whether the gateway sees each row that an operator gives, and so can drop those that a filter let through.
enum class Rows : std::uint8_t { Exact, Rechecked };

// Each of these writes one operator into a block, and its output columns into Scope::columns.

Block translate_plan(Scope& scope, const Plan& plan, Rows rows);
// A block to which a WHERE, a join or a GROUP BY can be added.
Block translate_rows(Scope& scope, const Plan& plan, Rows rows);

Block translate_scan(Scope& scope, const Scan& scan);
Block translate_values(Scope& scope, const Values& values);
Block translate_shipped(Scope& scope, const Shipped& shipped);
Block translate_set_op(Scope& scope, const SetOp& set_op, const PlanNode& node);
Block translate_join(Scope& scope, const Join& join, const PlanNode& node, Rows rows);
Block translate_grouping(Scope& scope, const Aggregate& aggregate, const PlanNode& node);
Block translate_window(Scope& scope, const Window& window, const PlanNode& node);
Block translate_distinct_on(Scope& scope, const DistinctOn& distinct, const PlanNode& node);
Block translate_limit(Scope& scope, const Limit& limit, const PlanNode& node);

// Whether it is a join that is written as EXISTS, IN or a scalar subquery.
bool is_subquery_join(const Plan& plan);

// Appends the terms of an exact condition.
void add_conditions(Scope& scope, const Expr& predicate, std::vector<std::string>& terms);

}  // namespace sluice::pushdown
