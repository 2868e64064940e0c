#include "planner/planner.h"

#include <algorithm>

#include "planner/estimates/required_filters.h"
#include "planner/explain/statistics_warnings.h"
#include "planner/placement/placer.h"
#include "planner/placement/source_only.h"
#include "planner/plan_guards.h"
#include "planner/trino/delegation.h"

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

std::string describe_seen(const RowsSeen& seen, const Plan& plan) {
  const std::vector<const Scan*> scans = scans_of(plan);
  const auto found = std::ranges::find(scans, seen.table, [](const Scan* scan) { return scan->table->oid; });
  const std::string name = found == scans.end() ? "a table" : (*found)->table->schema + '.' + (*found)->table->name;
  return fmt::format("stale statistics for {}: it gave over {:.0f} rows, and the query was planned again", name,
                     seen.rows);
}

bool needs_own_source(const Plan& plan) {
  return contains_node(plan, [](const Plan& node) { return source_only_use(node->op).has_value(); });
}

Steering steering_for(const Plan& plan, const RewriteContext& context) {
  constexpr std::size_t kMostReplans = 2;
  Steering steering(context.request.settings);
  steering.may_replan =
      context.request.rows_seen.size() < kMostReplans && context.hints.empty() && !steering.join_order_by_user &&
      steering.filter_pushdown && steering.nested_joins && steering.hash_joins &&
      contains_node(plan, [](const Plan& node) { return node->as<Join>() != nullptr; }) && !is_volatile(plan);
  // What only a source can do is pushed whatever the settings say, and so is all that lies below it.
  if (needs_own_source(plan)) {
    steering.pushdown = steering.filter_pushdown = steering.aggregate_pushdown = steering.join_pushdown = true;
  }
  if (has_required_filters(plan)) steering.filter_pushdown = steering.nested_joins = true;
  return steering;
}

void place(const Plan& plan, const Steering& steering, RewriteContext& context, PhysicalPlan& physical) {
  Placer placer(context, steering);
  physical.root = placer.build(plan);
  physical.node_count = placer.step_count();
  physical.hints = context.hints.outcomes();
}

// In the gateway, or through a Trino cluster.
void place_anywhere(const Plan& plan, RewriteContext& context, PhysicalPlan& physical, PlanGuards& guards) {
  const PlanRequest& request = context.request;
  Steering steering = steering_for(plan, context);
  const std::string& mode = request.settings.text("trino_delegation");
  const bool is_candidate = mode != "off" && steering.join_pushdown && may_delegate(plan) && !needs_own_source(plan);
  if (is_candidate) guards.watch_cluster(request);
  if (!is_candidate || request.catalog == nullptr) return place(plan, steering, context, physical);

  RewriteContext unplaced = context;  // a hint that one plan uses may be unused in the other
  if (mode == "auto") {
    place(plan, steering, context, physical);
    if (!outgrows_gateway(physical.root, request.settings)) return;
  }
  const Delegation delegation = delegate(plan, *request.catalog);
  physical.notes = delegation.notes;
  if (!delegation.plan) {
    if (!physical.root) place(plan, steering, context, physical);
    return;
  }
  physical.notes.push_back(fmt::format("Handed to {}", delegation.cluster->name));
  steering.delegates = true;
  steering.may_replan = steering.skip_scans = false;
  place(delegation.plan, steering, unplaced, physical);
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
  place_anywhere(logical, context, *physical, *guards);
  physical->guards = std::move(guards);
  const std::vector<Column>& output = physical->root->output;
  for (const ResultColumn& result : query.result) {
    const auto found =
        std::find_if(output.begin(), output.end(), [&](Column column) { return column.id == result.column.id; });
    physical->result_positions.push_back(found - output.begin());
  }
  collect_sources(physical->root, false, physical->sources);
  for (const PartitionChoice& choice : context.partition_choices) physical->notes.push_back(describe_choice(choice));

  physical->warnings = statistics_warnings(logical, request.settings);
  for (const RowsSeen& seen : request.rows_seen) physical->warnings.push_back(describe_seen(seen, logical));
  physical->serial = is_better_serial(physical->root, request.settings);
  return physical;
}

bool plan_suits(const PhysicalPlan& plan, const PlanRequest& request) { return plan.guards->hold_for(request); }

}  // namespace sluice
