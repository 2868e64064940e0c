#include "planner/planner.h"

#include <algorithm>

#include "planner/estimates/required_filters.h"
#include "planner/placement/placement.h"
#include "planner/plan_guards.h"
#include "planner/statistics_warnings.h"

namespace sluice {
namespace {

// `repeats` says that the step may run more than once.
void collect_sources(const Step& step, bool repeats, std::vector<SourceUse>& uses) {
  if (const auto* scan = step->as<SourceScan>()) {
    const auto known = std::find_if(uses.begin(), uses.end(),
                                    [&](const SourceUse& use) { return use.source->name == scan->source->name; });
    const bool splits = scan->pages != 0 || std::any_of(scan->key_uses.begin(), scan->key_uses.end(),
                                                        [](const KeyUse& use) { return use.splittable; });
    if (known == uses.end()) {
      uses.push_back({scan->source, repeats || splits});
    } else {
      known->several_queries = true;
    }
  }
  const auto* join = step->as<JoinStep>();
  const bool repeats_right = step->as<Recursion>() != nullptr ||
                             (step->as<With>() != nullptr && step->as<With>()->blocks) ||
                             (join != nullptr && join->method == JoinMethod::RowByRow);
  for (std::size_t i = 0; i < step->inputs.size(); ++i)
    collect_sources(step->inputs[i], repeats || (repeats_right && i == 1), uses);
}

double most_rows(const Step& step) {
  double rows = step->rows;
  for (const Step& input : step->inputs) rows = std::max(rows, most_rows(input));
  return rows;
}

bool is_better_serial(const Step& root, const Settings& settings) {
  constexpr double kWorkerStart = 200;  // microseconds
  constexpr double kParallelShare = 0.8;
  const bool is_large =
      most_rows(root) > static_cast<double>(settings.integer("risk_premium_serial_scaleback_maxcard_threshold"));
  return root->cost * (is_large ? settings.real("risk_premium_serial") : 1) <
         root->cost * kParallelShare + kWorkerStart;
}

std::string describe_choice(const PartitionChoice& choice) {
  const Table& table = *choice.filter.table;
  return fmt::format("{} of the {} partitions of {}.{} were skipped",
                     std::count(choice.possible.begin(), choice.possible.end(), false), choice.possible.size(),
                     table.schema, table.name);
}

Steering steering_for(const Plan& plan, const Settings& settings) {
  Steering steering(settings);
  // What only a source can do is pushed whatever the settings say, and so is all that lies below it.
  if (contains_node(plan, [](const Plan& node) { return carried_type_used(node->op).has_value(); })) {
    steering.pushdown = steering.filter_pushdown = steering.aggregate_pushdown = steering.join_pushdown = true;
  }
  if (has_required_filters(plan)) steering.filter_pushdown = steering.nested_joins = true;
  return steering;
}

}  // namespace

std::shared_ptr<const PhysicalPlan> plan_query(const BoundQuery& query, const PlanRequest& request) {
  auto physical = std::make_shared<PhysicalPlan>();
  physical->columns = query.columns;
  RewriteContext context{physical->columns, request, {}, HintBook(query.hints)};
  for (const ResultColumn& result : query.result) context.result.insert(result.column.id);

  auto guards = std::make_shared<PlanGuards>();
  const Plan logical = rewrite(guards->pin_parameters(query.plan, request), context);
  guards->watch_filters(logical, request);
  guards->watch_partitions(context.partition_choices);
  physical->guards = std::move(guards);

  Placer placer(context, steering_for(logical, request.settings));
  physical->root = placer.build(logical);
  physical->node_count = placer.step_count();
  const std::vector<Column>& output = physical->root->output;
  for (const ResultColumn& result : query.result) {
    const auto found =
        std::find_if(output.begin(), output.end(), [&](Column column) { return column.id == result.column.id; });
    physical->result_positions.push_back(found - output.begin());
  }
  collect_sources(physical->root, false, physical->sources);
  for (const PartitionChoice& choice : context.partition_choices) physical->notes.push_back(describe_choice(choice));
  physical->hints = context.hints.outcomes();
  physical->warnings = statistics_warnings(logical, request.settings);
  physical->serial = is_better_serial(physical->root, request.settings);
  return physical;
}

bool plan_suits(const PhysicalPlan& plan, const PlanRequest& request) {
  return plan.guards->hold_for({request.session, request.parameters});
}

}  // namespace sluice
