#include "planner/joins/join_tree.h"

#include <algorithm>
#include <array>
#include <utility>

#include "algebra/properties.h"
#include "core/compare.h"
#include "planner/alternatives/alternatives.h"

namespace sluice {

// A streaming merge of two tables that their sources deliver in the order of the keys. Null where that is not better.
Step JoinRegion::build_merge(const JoinTree& tree, const Join& join, const ColumnSet& needed, bool is_demanded) {
  constexpr double kBytesPerValue = 24;
  if (tree.feed || !is_single(tree.left->set) || !is_single(tree.right->set) || join.kind == JoinKind::Mark)
    return nullptr;
  const std::array sides = {tree.left->set, tree.right->set};
  const auto bytes = [&](Relations set) {
    return graph.rows(set) * static_cast<double>(remotes.needed_from(set).size()) * kBytesPerValue;
  };
  if (!is_demanded && !placer.prefers_merging(std::min(bytes(sides[0]), bytes(sides[1])))) return nullptr;

  std::array plans = {graph.relations()[first_of(sides[0])].plan, graph.relations()[first_of(sides[1])].plan};
  std::vector<Expr> terms = conjuncts(join.condition);
  std::array<Sort, 2> orders;
  for (const JoinKey& key : take_join_keys(terms, ids_of(plans[0]->output), ids_of(plans[1]->output))) {
    if (key.nulls_match || key.left->kind != ExprKind::Column || key.right->kind != ExprKind::Column) return nullptr;
    orders[0].keys.push_back({column_of(key.left)});
    orders[1].keys.push_back({column_of(key.right)});
  }
  if (orders[0].keys.empty()) return nullptr;
  plans = {make_plan(orders[0], {plans[0]}), make_plan(orders[1], {plans[1]})};
  if (!std::all_of(plans.begin(), plans.end(), SourceWork::is_ordered_by_index)) return nullptr;
  std::array<Option, 2> inputs;
  for (const std::size_t side : {0, 1}) {
    const std::vector<Remote>& ordered = placer.place(plans[side], remotes.needed_from(sides[side])).remotes;
    if (ordered.empty()) return nullptr;
    inputs[side] = placer.fetch(ordered[0], remotes.needed_from(sides[side]));
  }
  Step left = inputs[0].build();
  PhysicalNode node = placer.join_node(join, std::move(left), inputs[1].build(), needed,
                                       {graph.rows(tree.set), graph.estimate().guessed, {}}, tree.cost);
  std::get<JoinStep>(node.op).method = JoinMethod::Sort;
  std::get<JoinStep>(node.op).inputs_ordered = true;
  return finished(std::move(node));
}

Step JoinRegion::build_join(const JoinTree& tree, std::vector<Expr> key_filters) {
  const JoinGraph::Link link = graph.link(tree.left->set, tree.right->set);
  std::vector<Expr> terms;
  terms.reserve(link.predicates.size());
  for (const JoinGraph::Predicate* predicate : link.predicates) terms.push_back(predicate->expr);
  const Join join =
      link.attached != nullptr ? link.attached->join : Join{JoinKind::Inner, conjunction(std::exchange(terms, {}))};
  const ColumnSet needed = united(remotes.needed_from(tree.set), columns_read(conjunction(terms)));
  Estimate estimate{graph.rows(tree.set), graph.estimate().guessed, {}};
  const Relations narrowed = !tree.feed ? 0 : (tree.feed->from_left ? tree.right : tree.left)->set;
  const bool has_keys = !graph.keys(link, tree.left->set).empty();
  const JoinHints::Demands demands = hints.apply(tree.left->set, tree.right->set, narrowed, has_keys);
  const bool may_merge = key_filters.empty() && demands.distribution == JoinStep::Distribution::Any;
  if (Step merged = may_merge ? build_merge(tree, join, needed, demands.merges) : nullptr) {
    return placer.filter_step(std::move(merged), terms, estimate);
  }

  std::vector<KeyFeed> feeds;
  if (tree.feed) {
    feeds.push_back({placer.context().columns.next_handle(), tree.feed->keys});
    placer.estimator().declare_feed(feeds[0].handle,
                                    {tree.feed->probe.size.keys, tree.feed->probe.size.selectivity, demands.max_keys});
    key_filters.push_back(make_expr({.kind = ExprKind::KeyFilter,
                                     .type = types::Bool,
                                     .arguments = tree.feed->probe.keys,
                                     .index = feeds[0].handle}));
  }
  Step left = build(*tree.left, key_filters);
  Step right = build(*tree.right, key_filters);
  std::erase_if(feeds, [&](const KeyFeed& feed) { return !placer.is_feed_used(feed.handle); });

  estimate.guessed = left->guessed || right->guessed;
  PhysicalNode node =
      placer.join_node(join, std::move(left), std::move(right), needed, estimate, tree.cost, !feeds.empty());
  auto& step = std::get<JoinStep>(node.op);
  if (demands.merges) step.method = JoinMethod::Sort;
  step.distribution = demands.distribution;
  if (step.distribution != JoinStep::Distribution::Any) step.build_left = demands.builds_left;
  if (!feeds.empty()) step.build_left = tree.feed->from_left;
  step.feeds = std::move(feeds);
  if (auto reason = remotes.reason_apart(tree.left->set, tree.right->set)) node.not_pushed = {std::move(*reason)};
  return placer.filter_step(finished(std::move(node)), terms, estimate);
}

Step JoinRegion::build_relation(Relations relation, const std::vector<Expr>& key_filters) {
  Plan plan = graph.relations()[first_of(relation)].plan;
  for (const Expr& filter : key_filters) {
    if (Plan narrowed = push_key_filter(plan, filter)) plan = narrowed;
  }
  const ColumnSet needed = remotes.needed_from(relation);
  const Option& rows = placer.place(plan, needed).local;
  const JoinKind kind = graph.relations()[first_of(relation)].join.kind;
  const std::vector<Column> columns = columns_among(plan->output, needed);
  const auto cannot_merge = [](Column column) { return !has_ordering(column.type) || has_equal_variants(column.type); };
  const bool only_exists = kind == JoinKind::Semi || kind == JoinKind::Anti || kind == JoinKind::Mark;
  if (!only_exists || std::any_of(columns.begin(), columns.end(), cannot_merge)) return rows.build();
  // Only the existence of a row counts, so its source may drop repeats.
  const Option& distinct = placer.place(distinct_rows(plan, columns), needed).local;
  return placer.steering().is_clearly_cheaper(distinct.cost, rows.cost) ? distinct.build() : rows.build();
}

Step JoinRegion::build(const JoinTree& tree, std::vector<Expr> key_filters) {
  std::erase_if(key_filters, [&](const Expr& filter) { return !includes(tree.set, graph.relations_read(filter)); });
  if (is_single(tree.set)) return build_relation(tree.set, key_filters);
  if (tree.left) return build_join(tree, std::move(key_filters));
  const Option fetched = placer.fetch(remotes.remote_of(tree.set, key_filters), remotes.needed_from(tree.set));
  return fetched.exists() ? fetched.build() : build(*tree.fallback, std::move(key_filters));
}

}  // namespace sluice
