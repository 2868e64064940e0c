// The cost and the step of a join that runs in the gateway.

#include <algorithm>
#include <utility>

#include "algebra/properties.h"
#include "planner/placement/local_costs.h"
#include "planner/placement/placer.h"
#include "planner/placement/source_only.h"

namespace sluice {

JoinMethod Placer::join_method(const JoinInputs& inputs) const {
  if (!inputs.has_keys) return JoinMethod::NestedLoop;
  if (inputs.is_dependent || steering_.hash_joins) return JoinMethod::Hash;
  if (steering_.merge_joins) return JoinMethod::Sort;
  return steering_.nested_joins ? JoinMethod::NestedLoop : JoinMethod::Hash;
}

bool Placer::prefers_merging(double smaller_bytes) const {
  constexpr double kLargestHashTable = 512e6;
  const double room =
      steering_.memory_bytes > 0 ? std::min(steering_.memory_bytes / 2, kLargestHashTable) : kLargestHashTable;
  return steering_.merge_joins && (!steering_.hash_joins || smaller_bytes > room);
}

double Placer::join_cost(const JoinInputs& inputs) const {
  const auto [smaller, larger] = std::minmax(inputs.left_rows, inputs.right_rows);
  const double output = kStepCost + inputs.result_rows * kJoinedRowCost;
  switch (join_method(inputs)) {
    case JoinMethod::Hash: return output + smaller * kHashBuildCost + larger * kHashProbeCost;
    case JoinMethod::Sort: return output + sorting_cost(smaller) + larger * kComparisonCost * std::log2(smaller + 1);
    default: return output + smaller * larger * kComparisonCost + (inputs.has_keys ? kLastResort : 0);
  }
}

PhysicalNode Placer::join_node(const Join& join, Step left, Step right, const ColumnSet& needed,
                               const Estimate& estimate, double cost, bool is_dependent) {
  require_local_operators(join);
  const ColumnSet left_columns = ids_of(left->output);
  const ColumnSet right_columns = ids_of(right->output);
  std::vector<Expr> terms = conjuncts(join.condition);
  std::vector<Expr> rest = terms;
  std::vector<Expr> test = {join.mark_test ? join.mark_test : boolean(true)};

  JoinStep step{join.kind, JoinMethod::RowByRow};
  if (!join.lateral) {
    step.keys = take_join_keys(rest, left_columns, right_columns);
    const std::vector<JoinKey> mark_keys = take_join_keys(test, left_columns, right_columns);
    if (!mark_keys.empty() && !mark_keys[0].nulls_match) step.mark_key = mark_keys[0];
    step.method =
        join_method({left->rows, right->rows, estimate.rows, !step.keys.empty() || step.mark_key, is_dependent});
    if (step.method == JoinMethod::Sort && step.keys.empty()) step.method = JoinMethod::Hash;
  }
  if (step.method == JoinMethod::NestedLoop) {
    step.keys.clear();
    step.mark_key.reset();
    rest = terms;
    if (steering_.merge_joins && !steering_.nested_joins) step.method = JoinMethod::Sort;
  }
  const bool is_off =
      (step.method == JoinMethod::Hash && !is_dependent && !steering_.hash_joins) ||
      ((step.method == JoinMethod::NestedLoop || step.method == JoinMethod::RowByRow) && !steering_.nested_joins);

  if (!rest.empty()) step.residual = conjunction(rest);
  step.mark = join.mark;
  step.mark_test = join.mark_test;
  step.build_left = !join.lateral && left->rows < right->rows;

  std::vector<Column> output = columns_among(left->output, needed);
  if (join.kind == JoinKind::Mark) {
    output.push_back(join.mark);
  } else if (join.kind != JoinKind::Semi && join.kind != JoinKind::Anti) {
    for (const Column column : columns_among(right->output, needed)) output.push_back(column);
  }
  PhysicalNode node =
      *make_step(std::move(step), {std::move(left), std::move(right)}, std::move(output), estimate, cost);
  if (is_off) node.notes.emplace_back("This join method is off, but no other can run the join");
  return node;
}

Step Placer::row_by_row_step(const Plan& plan, const Option& left, const Option& right, const ColumnSet& needed,
                             double cost) {
  Step left_step = left.build();
  Hoisted scans;
  Step right_step = is_unique(plan->inputs[0], {}) ? right.build() : build_repeated(right, scans);
  PhysicalNode node =
      join_node(*plan->as<Join>(), std::move(left_step), std::move(right_step), needed, estimator_.of(plan), cost);
  auto& join = std::get<JoinStep>(node.op);
  join.outer_columns = columns_among(outer_columns(plan->inputs[1]), ids_of(plan->inputs[0]->output));
  join.repeatable = !is_volatile(plan->inputs[1]);
  return under_hoisted(finished(std::move(node)), scans);
}

Option Placer::local_join(const Plan& plan, const Option& left, const Option& right, const ColumnSet& needed,
                          std::vector<NotPushed> reasons) {
  const Join& join = *plan->as<Join>();
  const double left_rows = estimator_.of(plan->inputs[0]).rows;
  std::vector<Expr> terms = conjuncts(join.condition);
  const bool has_keys =
      !take_join_keys(terms, ids_of(plan->inputs[0]->output), ids_of(plan->inputs[1]->output)).empty();
  // A right side that reads nothing of the left stands behind a gate that seldom opens.
  constexpr double kSeldom = 0.002;
  const bool is_gated =
      join.lateral && !intersects(ids_of(outer_columns(plan->inputs[1])), ids_of(plan->inputs[0]->output));
  const double runs = is_gated ? kSeldom : left_rows;
  const double cost =
      join.lateral
          ? left.cost + runs * (right.cost + kStepCost)
          : left.cost + right.cost +
                join_cost({left_rows, estimator_.of(plan->inputs[1]).rows, estimator_.of(plan).rows, has_keys, false});
  return {cost, [=, this, reasons = std::move(reasons)] {
            if (plan->as<Join>()->lateral) return row_by_row_step(plan, left, right, needed, cost);
            Step left_step = left.build();
            PhysicalNode node =
                join_node(*plan->as<Join>(), std::move(left_step), right.build(), needed, estimator_.of(plan), cost);
            node.not_pushed = reasons;
            return finished(std::move(node));
          }};
}

}  // namespace sluice
