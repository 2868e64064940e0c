#pragma once

#include <functional>

#include "algebra/traversal.h"
#include "planner/hint_book.h"
#include "planner/partition_pruning.h"
#include "planner/planner.h"

namespace sluice {

struct RewriteContext {
  ColumnFactory& columns;
  const PlanRequest& request;
  ColumnSet result;  // the columns that the query must give
  HintBook hints;
  std::vector<PartitionChoice> partition_choices = {};
  std::unordered_map<ColumnId, PartitionKey> partition_keys = {};

  // Adds to the planner's debug log, if there is one; `text` is called only then.
  void log(const std::function<std::string()>& text) const {
    if (request.debug_log != nullptr) request.debug_log->push_back(text());
  }
};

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
Plan unwrap_casts(const Plan& plan, RewriteContext& context);
Plan expand_partitions(const Plan& plan, RewriteContext& context);
Plan drop_absent_sources(const Plan& plan, RewriteContext& context);
Plan drop_empty_inputs(const Plan& plan, RewriteContext& context);
Plan prune_columns(const Plan& plan, RewriteContext& context);
Plan push_limits(const Plan& plan, RewriteContext& context);
Plan sink_carried_operations(const Plan& plan, RewriteContext& context);

Expr simplify(const Expr& expr, const RewriteContext& context);

Plan map_inputs(const Plan& plan, const std::function<Plan(const Plan&)>& mapper);
// Applies `rule` to each node, inputs first.
Plan rewrite_upwards(const Plan& plan, const std::function<Plan(const Plan&)>& rule);

Substitution substitution_of(const std::vector<Assignment>& assignments);
// From the columns of a set operation to those of one input.
Substitution substitution_of(const SetOp& set, std::size_t input);
// VALUES as the UNION ALL of one Project per row.
Plan values_as_projections(const Values& values, RewriteContext& context);
// Gives these columns, all NULL.
std::vector<Assignment> nulls_for(const std::vector<Column>& columns);
// Whether writing the assignments' values into `readers` keeps their meaning, and their size within reason.
bool can_inline(const std::vector<Assignment>& assignments, const std::vector<Expr>& readers);

}  // namespace sluice
