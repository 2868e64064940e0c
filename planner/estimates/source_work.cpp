#include "planner/estimates/source_work.h"

#include <algorithm>
#include <cmath>

#include "algebra/properties.h"
#include "planner/estimates/index_path.h"
#include "planner/estimates/required_filters.h"
#include "planner/estimates/sizes.h"
#include "planner/inspection.h"
#include "planner/rewrites/rewrites.h"

namespace sluice {
namespace {

// The costs at the first source that the plan reads.
const SourceCosts& costs_for(const Plan& plan) {
  static const SourceCosts defaults;
  const Source* source = first_source(plan);
  return source != nullptr ? profile_of(*source).costs : defaults;
}

// A source starts its own workers only for this much work.
double sped_up(double work, const SourceCosts& costs) {
  constexpr double kLeastParallelWork = 20'000;
  return work > kLeastParallelWork ? std::max(work / costs.parallelism, kLeastParallelWork) : work;
}

double sorting(double rows, const SourceCosts& costs) { return rows * costs.sort_row * std::log2(rows + 1); }

// A call's arguments are computed and folded only for the rows that pass its FILTER.
double operations_per_row(const Aggregate& aggregate, const Estimate& input, const EstimationContext& context) {
  double count = operations_of(Project{aggregate.keys});
  for (const AggregateCall& call : aggregate.calls) {
    double folding = 1;
    for (const Expr& argument : call.arguments) folding += operations_of(argument);
    count += call.filter ? operations_of(call.filter) + folding * selectivity(call.filter, input, context) : folding;
  }
  return count;
}

// The same keys in terms of an operator's input; nullopt if the operator computes one of them from several rows.
std::optional<Probe> below(const Probe* probe, const std::vector<Assignment>& assignments) {
  if (probe == nullptr) return std::nullopt;
  Probe lower{{}, probe->size};
  for (const Expr& key : probe->keys) {
    const auto found = std::find_if(assignments.begin(), assignments.end(),
                                    [&](const Assignment& item) { return is_column(key, item.column.id); });
    if (found == assignments.end()) return std::nullopt;
    lower.keys.push_back(found->value);
  }
  return lower;
}

}  // namespace

SourceWork::Access SourceWork::of_table(const Plan& plan, const Probe* probe) {
  const Plan& table_plan = below_filters(plan);
  const Scan& scan = *table_plan->as<Scan>();
  const Estimate& table = estimator_.of(table_plan);
  const SourceCosts& costs = costs_for(table_plan);
  const std::vector<Expr> terms = filter_terms(plan);
  std::vector<Probe> probes;
  if (probe != nullptr) probes.push_back(*probe);
  // Later terms see only the rows that earlier ones let through.
  double operations = 0;
  double weight = 1;
  for (const Expr& term : terms) {
    if (is_key_filter(term)) probes.push_back({term->arguments, estimator_.context().feeds.at(term->index)});
    operations += weight * operations_of(term);
    weight /= 2;
  }
  const double row_cost = operations * costs.operation;
  Access best{sped_up(table.rows * (costs.scan_row + row_cost + (probe != nullptr ? costs.operation : 0)), costs),
              false};
  for (const Index& index : scan.table->indexes) {
    const double cost = IndexPath(scan, table, index, costs).search_cost(terms, probes, row_cost, estimator_.context());
    if (cost < best.cost) best = {cost, true};
  }
  return best;
}

bool SourceWork::is_full_scan(const Plan& plan) {
  if (plan->as<Project>() != nullptr) return is_full_scan(plan->input());
  return filtered_scan(plan) != nullptr && !of_table(plan, nullptr).indexed;
}

bool SourceWork::finds_by_index(const Plan& plan, std::uint32_t feed) {
  return contains_node(plan, [&](const Plan& node) {
    if (filtered_scan(node) == nullptr) return false;
    const std::vector<Expr> terms = filter_terms(node);
    const auto keys = std::find_if(terms.begin(), terms.end(),
                                   [&](const Expr& term) { return is_key_filter(term) && term->index == feed; });
    if (keys == terms.end()) return false;
    const Access by_keys = of_table(filtered(below_filters(node), *keys), nullptr);
    return by_keys.indexed && by_keys.cost < 2 * of_table(node, nullptr).cost;
  });
}

double SourceWork::of_aggregate(const Plan& plan, const Aggregate& aggregate, const Probe* probe) {
  const SourceCosts& costs = costs_for(plan);
  const auto lower = below(probe, aggregate.keys);
  const double share = lower ? lower->size.selectivity : 1;
  const double rows = estimator_.of(plan->input()).rows * share;
  const double groups = estimator_.of(plan).rows * share;
  const auto is_text = [](const Assignment& key) { return is_string(key.column.type); };
  const double hashing =
      std::any_of(aggregate.keys.begin(), aggregate.keys.end(), is_text) ? 1.5 : (aggregate.keys.empty() ? 0 : 1);
  const double per_row =
      hashing * costs.aggregate_row +
      costs.operation * operations_per_row(aggregate, estimator_.of(plan->input()), estimator_.context());
  // Many groups outgrow the caches, and each worker then holds most of them.
  constexpr double kGroupsThatFit = 20'000;
  const double crowding = std::min(groups / kGroupsThatFit, 2.0);
  double work = sped_up(rows * per_row, costs) + rows * costs.aggregate_row * crowding + groups * costs.group;
  for (const AggregateCall& call : aggregate.calls) {
    if (call.distinct || !call.order.empty()) work += sorting(rows, costs);
  }
  // A source without hashing groups a whole table in the order of an index if it can, and fetches each row through it.
  constexpr double kFewestRows = 20'000;
  const Scan* scan = plan->input()->as<Scan>();
  const bool may_follow_index = scan != nullptr && !lower && costs.hash_join_row == 0 && rows > kFewestRows &&
                                aggregate.keys.size() == 1 && aggregate.keys[0].value->kind == ExprKind::Column &&
                                !is_text(aggregate.keys[0]);
  const Plan order = may_follow_index ? make_plan(Sort{{{column_of(aggregate.keys[0].value)}}}, plan->inputs) : nullptr;
  if (const Index* index = order ? ordering_index(order) : nullptr) {
    return rows * IndexPath(*scan, estimator_.of(plan->input()), *index, costs).fetch_cost() + groups * costs.group;
  }
  return work + of(plan->input(), lower ? &*lower : nullptr);
}

// A source stops early unless something below the limit has to see every row first.
double SourceWork::of_limit(const Plan& plan, const Limit& limit) {
  const Plan& input = plan->input();
  const auto needed = rows_needed(limit);
  if (!needed) return of(input);
  const double rows = estimator_.of(input).rows;
  const double share = std::min(static_cast<double>(*needed) / rows, 1.0);
  const auto* sort = input->as<Sort>();
  if (sort == nullptr) {
    const bool blocks = contains_node(
        input, [](const Plan& node) { return node->as<Aggregate>() != nullptr || node->as<Window>() != nullptr; });
    return of(input) * (blocks ? 1 : share);
  }
  return of_sort(input, share, nullptr);
}

const Index* SourceWork::ordering_index(const Plan& sort) {
  const Scan* scan = filtered_scan(sort->input());
  if (scan == nullptr) return nullptr;
  for (const Index& index : scan->table->indexes) {
    const bool has_our_order = index.ordered && scan->table->columns[index.columns[0]].binary_order;
    if (has_our_order && column_at(*scan, index.columns[0]) == sort->as<Sort>()->keys[0].column.id) return &index;
  }
  return nullptr;
}

// For the first `share` of the rows.
double SourceWork::of_sort(const Plan& plan, double share, const Probe* probe) {
  const SourceCosts& costs = costs_for(plan);
  const double rows = estimator_.of(plan).rows * (probe != nullptr ? probe->size.selectivity : 1);
  const double sorted = of(plan->input(), probe) + (share < 0.1 ? rows * costs.sort_row : sorting(rows, costs));
  const Index* index = ordering_index(plan);
  if (index == nullptr) return sorted;
  const Plan& table = below_filters(plan->input());
  const double per_row = IndexPath(*table->as<Scan>(), estimator_.of(table), *index, costs).fetch_cost();
  return std::min(sorted, estimator_.of(table).rows * share * per_row);
}

double SourceWork::of_join_order(const JoinGraph& graph, Relations set, std::size_t first, const Probe* probe) {
  const auto& relations = graph.relations();
  const SourceCosts& costs = costs_for(relations[first].plan);
  const Relations probed = probe != nullptr ? graph.relations_read(conjunction(probe->keys)) : 0;
  const auto read = [&](std::size_t i) { return of(relations[i].plan, probed == only(i) ? probe : nullptr); };
  const auto rows_of = [&](Relations part) {
    return graph.rows(part) * (probed != 0 && includes(part, probed) ? probe->size.selectivity : 1);
  };

  double work = read(first);
  for (Relations done = only(first); done != set;) {
    double best_step = kInfiniteCost;
    double best_rank = kInfiniteCost;
    Relations best = 0;
    for (const std::size_t i : members_of(set & ~done)) {
      if (!graph.can_join(done, only(i))) continue;
      const std::vector<JoinKey> keys = graph.keys(graph.link(done, only(i)), done);
      const double outer = rows_of(done);
      const double inner = rows_of(only(i));
      const bool is_table = filtered_scan(relations[i].plan) != nullptr;
      double step = read(i) + outer * inner * costs.operation;
      if (!keys.empty() && (costs.hash_join_row > 0 || !is_table)) {
        step = read(i) +
               sped_up((outer + inner) * (costs.hash_join_row > 0 ? costs.hash_join_row : costs.index_probe), costs);
      }
      if (!keys.empty() && is_table && !missing_filter(relations[i].plan)) {
        const FeedEstimate values = graph.feed(keys, true, done);
        Probe lookups{{}, {outer, values.selectivity * outer / values.keys}};
        for (const JoinKey& key : keys) lookups.keys.push_back(key.right);
        const Access access = of_table(relations[i].plan, &lookups);
        if (access.indexed) step = std::min(step, sped_up(access.cost, costs));
      }
      const double rank = step + rows_of(done | only(i)) * costs.index_probe;
      if (rank < best_rank) std::tie(best_step, best_rank, best) = std::tuple(step, rank, only(i));
    }
    if (best == 0) return kInfiniteCost;
    done |= best;
    work += best_step + rows_of(done) * costs.operation;
  }
  return work;
}

double SourceWork::of_joins(const JoinGraph& graph, Relations set, const Probe* probe) {
  constexpr std::size_t kMostStarts = 4;
  if (is_single(set)) return of(graph.relations()[first_of(set)].plan, probe);
  std::vector<std::size_t> starts = members_of(set);
  const std::size_t count = starts.size();
  std::erase_if(starts, [&](std::size_t i) { return graph.relations()[i].is_attached(); });
  const Relations probed = probe != nullptr ? graph.relations_read(conjunction(probe->keys)) : 0;
  const auto promise = [&](std::size_t i) { return only(i) == probed ? 0 : graph.rows(only(i)); };
  std::sort(starts.begin(), starts.end(), [&](std::size_t a, std::size_t b) { return promise(a) < promise(b); });
  starts.resize(std::min(starts.size(), count > 2 * kMostStarts ? 1 : kMostStarts));
  double work = kInfiniteCost;
  for (const std::size_t first : starts) work = std::min(work, of_join_order(graph, set, first, probe));
  // A source that has only nested loops pays dearly when it picks another order than the best.
  constexpr double kLeastRiskyWork = 5000;
  constexpr double kWrongOrderPremium = 1.6;
  const bool is_risky = work > kLeastRiskyWork && costs_for(graph.relations()[first_of(set)].plan).hash_join_row == 0;
  return is_risky ? work * kWrongOrderPremium : work;
}

double SourceWork::of(const Plan& plan, const Probe* probe) {
  if (probe != nullptr) return compute(plan, probe);
  if (const auto known = known_.find(plan); known != known_.end()) return known->second;
  const double work = compute(plan, nullptr);
  return known_[plan] = work;
}

double SourceWork::compute(const Plan& plan, const Probe* probe) {
  if (filtered_scan(plan) != nullptr) {
    return missing_filter(plan, probe != nullptr ? probe->keys : std::vector<Expr>()) ? kLastResort
                                                                                      : of_table(plan, probe).cost;
  }
  if (is_join_region(plan)) return of_joins(estimator_.graph_of(plan), estimator_.graph_of(plan).all(), probe);
  if (const auto* aggregate = plan->as<Aggregate>()) return of_aggregate(plan, *aggregate, probe);
  if (is_barrier(plan)) return of(plan->input(), probe);
  if (const auto* limit = plan->as<Limit>()) return of_limit(plan, *limit);
  if (plan->as<Sort>() != nullptr) return of_sort(plan, 1, probe);
  const SourceCosts& costs = costs_for(plan);
  const double own_rows = estimator_.of(plan).rows;
  const double rows = plan->inputs.empty() ? own_rows : estimator_.of(plan->input()).rows;
  const double computing = rows * operations_of(plan->op) * costs.operation;
  if (plan->as<Filter>() != nullptr)
    return of(plan->input(), probe) + computing * (probe != nullptr ? probe->size.selectivity : 1);
  if (const auto* project = plan->as<Project>()) {
    const auto lower = below(probe, project->columns);
    return of(plan->input(), lower ? &*lower : nullptr) + computing * (lower ? lower->size.selectivity : 1);
  }
  double work = computing;
  if (plan->as<Window>() != nullptr) work += sorting(rows, costs);
  const auto* set = plan->as<SetOp>();
  for (std::size_t i = 0; i < plan->inputs.size(); ++i) {
    std::optional<Probe> lower;
    if (set != nullptr && probe != nullptr) {
      lower = *probe;
      for (Expr& key : lower->keys) key = substitute(key, substitution_of(*set, i));
    }
    const auto* window = plan->as<Window>();
    const auto* distinct = plan->as<DistinctOn>();
    if (window != nullptr || distinct != nullptr)
      lower = below(probe, passed_on(window != nullptr ? window->partition : distinct->keys));
    if (lower && set == nullptr) return of(plan->input(), &*lower) + work * lower->size.selectivity;
    const bool only_passes_rows = set != nullptr && set->kind == SetOpKind::Union;
    work += of(plan->inputs[i], lower ? &*lower : nullptr) +
            (only_passes_rows ? 0 : estimator_.of(plan->inputs[i]).rows * costs.aggregate_row);
  }
  return work;
}

}  // namespace sluice
