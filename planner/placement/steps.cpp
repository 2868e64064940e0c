// The cost and the step of each operator that runs in the gateway.

#include <algorithm>
#include <cmath>
#include <utility>

#include "algebra/properties.h"
#include "functions/function.h"
#include "planner/placement/placement.h"

namespace sluice {
namespace {

// Microseconds.
constexpr double kStep = 10;
constexpr double kOperation = 0.003;
constexpr double kHashBuild = 0.04;
constexpr double kHashProbe = 0.015;
constexpr double kJoinedRow = 0.015;
constexpr double kComparison = 0.005;
constexpr double kGroup = 0.05;
// Moving a hundred rows for each one kept loads the network and the gateway beyond what one query's time shows.
constexpr double kStrongFolding = 100;
constexpr double kRowMovedInVain = 0.08;
constexpr std::int64_t kBlocksRead = 200;  // what a source sends ahead before it is stopped, in first blocks

double sorting(double rows) { return rows * kComparison * std::log2(rows + 1); }

const With::Blocks* blocks_of(const Plan& plan) {
  const auto* with = plan->as<With>();
  return with != nullptr && with->blocks ? &*with->blocks : nullptr;
}

void require_local_operators(const Operator& op) {
  if (const auto use = source_only_use(op)) {
    throw unsupported(fmt::format("a use of {} that cannot run at its source", *use));
  }
}

}  // namespace

std::optional<std::string> source_only_use(const Operator& op) {
  std::optional<std::string> name;
  const auto note = [&](Type type) {
    if (type.id == TypeId::Carried) name = "type " + type_name(type);
  };
  const auto note_order = [&](const std::vector<SortKey>& keys) {
    for (const SortKey& key : keys) note(key.column.type);
  };
  const auto note_columns = [&](const std::vector<Column>& columns) {
    for (const Column column : columns) note(column.type);
  };
  for_each_expression(op, [&](const Expr& root) {
    contains(root, [&](const Expr& expr) {
      if (needs_source(expr) && expr->kind == ExprKind::Call) {
        name = fmt::format("function {}", expr->function->name);
      } else if (needs_source(expr)) {
        note(expr->arguments[0]->type);
      }
      return false;
    });
  });
  std::visit(Overloaded{
                 [&](const Sort& sort) { note_order(sort.keys); },
                 [&](const DistinctOn& distinct) { note_columns(distinct.keys); },
                 [&](const Window& window) {
                   note_columns(window.partition);
                   note_order(window.order);
                 },
                 [&](const SetOp& set) {
                   if (set.kind != SetOpKind::Union) note_columns(set.columns);
                 },
                 [&](const Aggregate& aggregate) {
                   for (const Assignment& key : aggregate.keys) note(key.column.type);
                   for (const AggregateCall& call : aggregate.calls) {
                     note_order(call.order);
                     if (call.distinct || call.function->name == "min" || call.function->name == "max")
                       note(call.arguments[0]->type);
                   }
                 },
                 [](const auto&) {},
             },
             op);
  return name;
}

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
  std::erase_if(applied, [](const Expr& term) { return term->kind == ExprKind::KeyFilter; });
  if (applied.empty()) return input;
  const Filter filter{conjunction(applied)};
  require_local_operators(filter);
  return make_step(filter, {input}, input->output, estimate,
                   input->cost + input->rows * operations_of(filter) * kOperation, std::move(reasons));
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
  const double output = kStep + inputs.result_rows * kJoinedRow;
  switch (join_method(inputs)) {
    case JoinMethod::Hash: return output + smaller * kHashBuild + larger * kHashProbe;
    case JoinMethod::Sort: return output + sorting(smaller) + larger * kComparison * std::log2(smaller + 1);
    default: return output + smaller * larger * kComparison + (inputs.has_keys ? kLastResort : 0);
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
          ? left.cost + runs * (right.cost + kStep)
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

Option Placer::local_operator(const Plan& plan, const std::vector<const Placement*>& inputs, const ColumnSet& needed,
                              std::vector<NotPushed> reasons) {
  if (plan->as<Join>() != nullptr)
    return local_join(plan, inputs[0]->local, inputs[1]->local, needed, std::move(reasons));
  const Sort* top_order =
      plan->as<Limit>() != nullptr && rows_needed(*plan->as<Limit>()) ? plan->input()->as<Sort>() : nullptr;
  const double rows = estimator_.of(plan->inputs.empty() ? plan : plan->input()).rows;
  double cost = kStep + rows * kOperation * (1 + operations_of(plan->op));
  if (const auto* aggregate = plan->as<Aggregate>()) {
    cost += rows * (kHashProbe + kOperation * static_cast<double>(aggregate->calls.size())) +
            estimator_.of(plan).rows * kGroup;
    if (estimator_.of(plan).rows * kStrongFolding < rows) cost += rows * kRowMovedInVain;
  }
  if (plan->as<Sort>() != nullptr || plan->as<Window>() != nullptr) cost += sorting(rows);
  if (source_only_use(plan->op) || (top_order != nullptr && source_only_use(*top_order))) cost += kLastResort;
  for (const Placement* input : inputs) cost += input->local.cost;
  if (const With::Blocks* blocks = blocks_of(plan)) {
    // The definition is cut short if it streams, and a second block is often needed.
    const Plan first_rows = make_plan(
        Limit{constant(Value::integer(static_cast<std::int64_t>(blocks->first_rows) * kBlocksRead))}, {plan->input()});
    const bool streams = !inputs[0]->remotes.empty() &&
                         (plan->input()->as<Sort>() == nullptr || work_.is_ordered_by_index(plan->input()));
    cost = 2 * inputs[1]->local.cost +
           (streams ? place(first_rows, ids_of(first_rows->output)).local.cost : inputs[0]->local.cost);
  }

  const auto build = [=, this, reasons = std::move(reasons)]() -> Step {
    const Estimate& estimate = estimator_.of(plan);
    std::vector<Step> steps;
    steps.reserve(inputs.size());
    Hoisted scans;
    const bool limits = (plan->as<Limit>() != nullptr && top_order == nullptr) || blocks_of(plan) != nullptr;
    const bool streams =
        plan->as<Project>() != nullptr || plan->as<Filter>() != nullptr || plan->as<SetOp>() != nullptr;
    const bool stopped_early = std::exchange(stops_early_, limits || (streams && stops_early_));
    for (const Placement* input : inputs) {
      const bool repeats = !steps.empty() && (plan->as<Recursion>() != nullptr || blocks_of(plan) != nullptr);
      steps.push_back(repeats ? build_repeated(input->local, scans) : input->local.build());
    }
    stops_early_ = stopped_early;
    if (const auto* filter = plan->as<Filter>())
      return filter_step(steps[0], conjuncts(filter->predicate), estimate, reasons);
    require_local_operators(top_order != nullptr ? Operator(*top_order) : plan->op);
    if (top_order != nullptr) {
      const auto& limit = *plan->as<Limit>();
      steps = {make_step(TopN{top_order->keys, static_cast<std::uint64_t>(*rows_needed(limit))}, steps,
                         steps[0]->output, estimate, cost, reasons)};
      if (!limit.offset) return steps[0];
    }
    // The steps below give only the columns that are needed, so those that are passed on are derived again.
    std::vector<Plan> given;
    given.reserve(steps.size());
    for (const Step& step : steps) given.push_back(no_rows(step->output));
    std::vector<Column> output = make_plan(plan->op, std::move(given))->output;
    PhysicalOperator op = std::visit(
        []<class Op>(const Op& logical) -> PhysicalOperator {
          if constexpr (std::is_constructible_v<PhysicalOperator, Op>) {
            return logical;
          } else {
            throw SqlError(SqlState::InternalError, "an operator has no step");
          }
        },
        plan->op);
    return under_hoisted(make_step(std::move(op), std::move(steps), std::move(output), estimate, cost,
                                   top_order != nullptr ? std::vector<NotPushed>() : reasons),
                         scans);
  };
  return {cost, build};
}

}  // namespace sluice
