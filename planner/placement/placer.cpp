#include "planner/placement/placer.h"

#include <algorithm>

#include "algebra/describe.h"
#include "algebra/properties.h"
#include "planner/alternatives/alternatives.h"
#include "planner/joins/join_search.h"
#include "planner/placement/repeated_scans.h"

namespace sluice {
namespace {

bool may_push(const Operator& op, const Steering& steering) {
  if (std::holds_alternative<Aggregate>(op)) return steering.aggregate_pushdown;
  if (const auto* join = std::get_if<Join>(&op)) return steering.join_pushdown && !join->lateral;
  return steering.pushdown && !std::holds_alternative<With>(op) && !std::holds_alternative<Recursion>(op);
}

}  // namespace

const Sort* top_n_order(const Plan& plan) {
  const auto* limit = plan->as<Limit>();
  return limit != nullptr && rows_needed(*limit) ? plan->input()->as<Sort>() : nullptr;
}

Placer::Placer(RewriteContext& context, Steering steering)
    : context_(context),
      steering_(steering),
      estimator_({context.request.session, context.request.parameters},
                 context.request.settings.flag("hist_use_sample_for_cardinality_estimation"),
                 context.request.rows_seen),
      work_(estimator_) {}

const Placement& Placer::place(const Plan& plan, const ColumnSet& needed) {
  auto key = std::pair(plan, ids_of(columns_among(plan->output, needed)));
  if (const auto known = placed_.find(key); known != placed_.end()) return known->second;
  estimator_.of(plan);
  Placement placement = compute(plan, key.second);
  return placed_.emplace(std::move(key), std::move(placement)).first->second;
}

Step Placer::build(const Plan& plan) {
  const Step root = place(plan, context_.result).local.build();
  return share_repeated_scans(root, comparable_scans_, *this);
}

void Placer::prefer_source(Option& local, const Option& fetched) const {
  if (fetched.exists() && !(local.exists() && steering_.is_clearly_cheaper(local.cost, fetched.cost))) local = fetched;
}

Placement Placer::compute(const Plan& plan, const ColumnSet& needed) {
  if (const auto* scan = plan->as<Scan>(); scan != nullptr && scan->table->source) return place_scan(plan, needed);
  if (is_join_region(plan)) return place_region(plan, needed);
  if (const auto* filter = plan->as<Filter>()) return place_filter(plan, *filter, needed);
  if (plan->as<Aggregate>() != nullptr) return place_aggregate(plan, needed);
  if (plan->as<Limit>() != nullptr) return place_limit(plan, needed);
  return place_operator(plan, needed);
}

Placement Placer::place_scan(const Plan& plan, const ColumnSet& needed) {
  const Table& table = *plan->as<Scan>()->table;
  const Remote remote{table.source, plan};
  std::string refusal;
  Option fetched = fetch(remote, needed, &refusal);
  if (!fetched.exists())
    throw SqlError(SqlState::FeatureNotSupported, "table {} cannot be read: {}", quoted(table.name), refusal);
  return {std::move(fetched), {remote}};
}

Placement Placer::place_filter(const Plan& plan, const Filter& filter, const ColumnSet& needed) {
  const Placement& input = place(plan->input(), united(needed, columns_read(filter.predicate)));
  std::vector<Expr> terms = conjuncts(filter.predicate);
  Placement placement;
  Option best_fetch;
  const Plan skipping = steering_.skip_scans && !input.remotes.empty() ? skip_scan(plan, *this) : nullptr;
  for (Remote below : input.remotes) {
    if (skipping && translate_for(skipping, *below.source).translation) below.fragment = skipping;
    Remote remote = with_filter(below, terms);
    const Option fetched = fetch(remote, needed);
    if (!fetched.exists()) continue;
    if (fetched.cost < best_fetch.cost) best_fetch = fetched;
    placement.remotes.push_back(std::move(remote));
  }
  // On a table, filtering at the source is never worse.
  if (!best_fetch.exists() || plan->input()->as<Scan>() == nullptr)
    placement.local = local_operator(plan, {&input}, needed, {});
  prefer_source(placement.local, best_fetch);
  return placement;
}

void Placer::consider(const Plan& alternative, const ColumnSet& needed, Placement& placement) {
  // Hints speak of the joins as they were written.
  if (!alternative || !context_.hints.empty() || steering_.join_order_by_user) return;
  // The nodes that were there before have been placed already, so this bars only those just made.
  for_each_node(alternative, [&](const Plan& node) { alternatives_.insert(node); });
  const Option& option = place(alternative, needed).local;
  const bool wins = placement.remotes.empty() ? option.cost < placement.local.cost
                                              : steering_.is_clearly_cheaper(option.cost, placement.local.cost);
  context_.log([&] {
    return fmt::format("Alternative at cost {:.0f}, against {:.0f}:\n{}", option.cost, placement.local.cost,
                       describe(alternative, context_.columns));
  });
  if (wins) placement.local = option;
}

Placement Placer::place_aggregate(const Plan& plan, const ColumnSet& needed) {
  Placement placement = place_operator(plan, needed);
  if (alternatives_.contains(plan) || !steering_.aggregate_pushdown || steering_.optimization_level == 0)
    return placement;
  for (const Plan& eager : eager_aggregations(plan, *this)) consider(eager, needed, placement);
  if (placement.remotes.empty()) consider(split_averages(plan, context_), needed, placement);
  return placement;
}

Placement Placer::place_limit(const Plan& plan, const ColumnSet& needed) {
  Placement placement = place_operator(plan, needed);
  const bool may_depend = steering_.nested_joins && steering_.filter_pushdown;
  if (alternatives_.contains(plan) || !placement.remotes.empty() || !may_depend || steering_.optimization_level == 0)
    return placement;
  consider(with_late_columns(plan, needed, *this), needed, placement);
  const double whole = placement.local.cost;
  const Plan blocks = in_blocks(plan, *this);
  consider(blocks, needed, placement);
  consider(with_first_try(plan, placement.local.cost < whole ? blocks : plan, needed, *this), needed, placement);
  return placement;
}

Placement Placer::place_region(const Plan& plan, const ColumnSet& needed) {
  const JoinGraph& graph = estimator_.graph_of(plan);
  Placement placement = search_joins(graph, needed, *this);
  const auto prefer_if_cheaper = [&](const Plan& alternative) {
    const Option* option = alternative ? &place(alternative, needed).local : nullptr;
    if (option != nullptr && steering_.is_clearly_cheaper(option->cost, placement.local.cost))
      placement.local = *option;
  };
  if (steering_.filter_pushdown) prefer_if_cheaper(with_single_row_first(graph, context_));
  if (!context_.hints.empty() || steering_.join_order_by_user) return placement;
  // After equal filters have been merged, the others get their turn when that plan is placed.
  const Plan merged = with_merged_totals(graph, Merging::EqualFilters, *this);
  prefer_if_cheaper(merged ? merged : with_merged_totals(graph, Merging::AnyFilters, *this));
  return placement;
}

// The operator at each source that can hold all of its inputs.
std::vector<Remote> Placer::remote_operators(const Plan& plan, const std::vector<const Placement*>& inputs) {
  std::vector<Remote> remotes;
  if (inputs.empty() || !may_push(plan->op, steering_)) return remotes;
  for (Remote remote : inputs[0]->remotes) {
    std::vector<Plan> fragments;
    for (const Placement* input : inputs) {
      const auto found = std::find_if(input->remotes.begin(), input->remotes.end(), [&](const Remote& other) {
        return other.source->name == remote.source->name && other.residual.empty() &&
               (inputs.size() == 1 || other.shipped.empty());
      });
      if (found != input->remotes.end()) fragments.push_back(found->fragment);
    }
    if (fragments.size() < inputs.size()) continue;
    if (top_n_order(plan) != nullptr) fragments = {make_plan(plan->input()->op, fragments)};
    remote.fragment = make_plan(plan->op, std::move(fragments));
    remotes.push_back(std::move(remote));
  }
  return remotes;
}

Placement Placer::place_operator(const Plan& plan, const ColumnSet& needed) {
  // A limit and its sort go together, in the gateway as at a source.
  const Plan& lowest = top_n_order(plan) != nullptr ? plan->input() : plan;
  ColumnSet read = united(united(needed, columns_read(plan->op)), columns_read(lowest->op));
  if (plan->as<With>() != nullptr) read.merge(ids_of(plan->inputs[0]->output));
  if (const auto* join = plan->as<Join>(); join != nullptr && join->lateral)
    read.merge(ids_of(outer_columns(plan->inputs[1])));
  std::vector<const Placement*> inputs;
  for (const Plan& input : lowest->inputs) inputs.push_back(&place(input, read));

  Placement placement;
  Option best_fetch;
  std::vector<NotPushed> reasons;
  for (Remote& remote : remote_operators(plan, inputs)) {
    std::string refusal;
    const Option fetched = fetch(remote, needed, &refusal);
    if (remote.shipped.empty()) reasons.push_back({remote.source->name, refusal});
    if (!fetched.exists()) continue;
    if (fetched.cost < best_fetch.cost) best_fetch = fetched;
    placement.remotes.push_back(std::move(remote));
  }
  placement.local = local_operator(plan, inputs, needed, std::move(reasons));
  if (best_fetch.exists()) {
    context_.log([&] {
      const std::string text = describe(plan, context_.columns);
      return fmt::format("{}: cost {:.0f} at its source, {:.0f} here", text.substr(2, text.find('\n') - 2),
                         best_fetch.cost, placement.local.cost);
    });
  }
  const bool ships = std::any_of(placement.remotes.begin(), placement.remotes.end(),
                                 [](const Remote& remote) { return !remote.shipped.empty(); });
  // Shipped rows wait for their whole input, and the source plans for them blindly.
  constexpr double kShippingHandicap = 1.3;
  if (!ships || best_fetch.cost * kShippingHandicap < placement.local.cost) prefer_source(placement.local, best_fetch);
  return placement;
}

}  // namespace sluice
