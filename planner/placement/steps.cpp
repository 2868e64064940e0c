// The cost and the step of each operator but the join that runs in the gateway.

#include <algorithm>
#include <cmath>
#include <utility>

#include "algebra/properties.h"
#include "planner/estimates/sizes.h"
#include "planner/placement/local_costs.h"
#include "planner/placement/placer.h"
#include "planner/placement/source_only.h"

namespace sluice {
namespace {

// Moving a hundred rows for each one kept loads the network and the gateway beyond what one query's time shows.
constexpr double kStrongFolding = 100;
constexpr double kRowMovedInVain = 0.08;
constexpr std::int64_t kBlocksRead = 200;  // what a source sends ahead before it is stopped, in first blocks

const With::Blocks* blocks_of(const Plan& plan) {
  const auto* with = plan->as<With>();
  return with != nullptr && with->blocks ? &*with->blocks : nullptr;
}

PhysicalOperator physical_form_of(const Operator& op) {
  return std::visit(
      []<class Op>(const Op& logical) -> PhysicalOperator {
        if constexpr (std::is_constructible_v<PhysicalOperator, Op>) {
          return logical;
        } else {
          throw SqlError(SqlState::InternalError, "an operator has no step");
        }
      },
      op);
}

// The steps below give only the columns that are needed, so those that are passed on are derived again.
std::vector<Column> output_over(const Operator& op, const std::vector<Step>& inputs) {
  std::vector<Plan> given;
  given.reserve(inputs.size());
  for (const Step& input : inputs) given.push_back(no_rows(input->output));
  return make_plan(op, std::move(given))->output;
}

}  // namespace

Step Placer::make_step(PhysicalOperator op, std::vector<Step> inputs, std::vector<Column> output,
                       const Estimate& estimate, double cost, std::vector<NotPushed> reasons) {
  return std::make_shared<const PhysicalNode>(PhysicalNode{std::move(op),
                                                           std::move(inputs),
                                                           std::move(output),
                                                           step_count_++,
                                                           estimate.rows,
                                                           std::fmod(cost, kLastResort),
                                                           estimate.guessed,
                                                           {},
                                                           std::move(reasons)});
}

Step Placer::filter_step(Step input, const std::vector<Expr>& terms, const Estimate& estimate,
                         std::vector<NotPushed> reasons) {
  std::vector<Expr> applied = terms;
  std::erase_if(applied, is_key_filter);
  if (applied.empty()) return input;
  const Filter filter{conjunction(applied)};
  require_local_operators(filter);
  return make_step(filter, {input}, input->output, estimate,
                   input->cost + input->rows * operations_of(filter) * kOperationCost, std::move(reasons));
}

Step Placer::build_repeated(const Option& option, Hoisted& scans) {
  Hoisted* const outer = std::exchange(hoisted_, hoisted_ != nullptr ? hoisted_ : &scans);
  Step step = option.build();
  hoisted_ = outer;
  return step;
}

Step Placer::hoisted(Step scan) {
  if (hoisted_ == nullptr) return scan;
  hoisted_->emplace_back(context_.columns.next_handle(), scan);
  return make_step(SharedScan{hoisted_->back().first, scan->output, scan->output}, {}, scan->output,
                   {scan->rows, scan->guessed, {}}, 0);
}

Step Placer::under_hoisted(Step step, const Hoisted& scans) {
  for (const auto& [handle, scan] : scans) {
    step =
        make_step(With{handle, "read once"}, {scan, step}, step->output, {step->rows, step->guessed, {}}, step->cost);
  }
  return step;
}

double Placer::operator_cost(const Plan& plan, const std::vector<const Placement*>& inputs) {
  if (const With::Blocks* blocks = blocks_of(plan)) {
    // The definition is cut short if it streams, and a second block is often needed.
    const Plan first_rows = make_plan(
        Limit{constant(Value::integer(static_cast<std::int64_t>(blocks->first_rows) * kBlocksRead))}, {plan->input()});
    const bool streams = !inputs[0]->remotes.empty() &&
                         (plan->input()->as<Sort>() == nullptr || work_.is_ordered_by_index(plan->input()));
    return 2 * inputs[1]->local.cost +
           (streams ? place(first_rows, ids_of(first_rows->output)).local.cost : inputs[0]->local.cost);
  }
  const double rows = estimator_.of(plan->inputs.empty() ? plan : plan->input()).rows;
  double cost = kStepCost + rows * kOperationCost * (1 + operations_of(plan->op));
  if (const auto* aggregate = plan->as<Aggregate>()) {
    cost += rows * (kHashProbeCost + kOperationCost * static_cast<double>(aggregate->calls.size())) +
            estimator_.of(plan).rows * kGroupCost;
    if (estimator_.of(plan).rows * kStrongFolding < rows) cost += rows * kRowMovedInVain;
  }
  if (plan->as<Sort>() != nullptr || plan->as<Window>() != nullptr) cost += sorting_cost(rows);
  const Sort* top_order = top_n_order(plan);
  if (source_only_use(plan->op) || (top_order != nullptr && source_only_use(*top_order))) cost += kLastResort;
  for (const Placement* input : inputs) cost += input->local.cost;
  return cost;
}

std::vector<Step> Placer::build_inputs(const Plan& plan, const std::vector<const Placement*>& inputs, Hoisted& scans) {
  const bool limits = (plan->as<Limit>() != nullptr && top_n_order(plan) == nullptr) || blocks_of(plan) != nullptr;
  const bool streams = plan->as<Project>() != nullptr || plan->as<Filter>() != nullptr || plan->as<SetOp>() != nullptr;
  const bool stopped_early = std::exchange(stops_early_, limits || (streams && stops_early_));
  std::vector<Step> steps;
  steps.reserve(inputs.size());
  for (const Placement* input : inputs) {
    const bool repeats = !steps.empty() && (plan->as<Recursion>() != nullptr || blocks_of(plan) != nullptr);
    steps.push_back(repeats ? build_repeated(input->local, scans) : input->local.build());
  }
  stops_early_ = stopped_early;
  return steps;
}

Step Placer::operator_step(const Plan& plan, const std::vector<const Placement*>& inputs, double cost,
                           std::vector<NotPushed> reasons) {
  const Estimate& estimate = estimator_.of(plan);
  Hoisted scans;
  std::vector<Step> steps = build_inputs(plan, inputs, scans);
  if (const auto* filter = plan->as<Filter>())
    return filter_step(steps[0], conjuncts(filter->predicate), estimate, std::move(reasons));
  require_local_operators(plan->op);
  if (const Sort* order = top_n_order(plan)) {
    require_local_operators(*order);
    const auto& limit = *plan->as<Limit>();
    steps = {make_step(TopN{order->keys, static_cast<std::uint64_t>(*rows_needed(limit))}, steps, steps[0]->output,
                       estimate, cost, std::exchange(reasons, {}))};
    if (!limit.offset) return steps[0];
  }
  std::vector<Column> output = output_over(plan->op, steps);
  return under_hoisted(
      make_step(physical_form_of(plan->op), std::move(steps), std::move(output), estimate, cost, std::move(reasons)),
      scans);
}

Option Placer::local_operator(const Plan& plan, const std::vector<const Placement*>& inputs, const ColumnSet& needed,
                              std::vector<NotPushed> reasons) {
  if (plan->as<Join>() != nullptr)
    return local_join(plan, inputs[0]->local, inputs[1]->local, needed, std::move(reasons));
  const double cost = operator_cost(plan, inputs);
  return {cost, [=, this, reasons = std::move(reasons)] { return operator_step(plan, inputs, cost, reasons); }};
}

}  // namespace sluice
