#include "planner/placement/join_tree.h"

#include <algorithm>
#include <utility>

#include "planner/placement/alternatives.h"

namespace sluice {

Step build_joins(const JoinTree& tree, const std::vector<Expr>& key_filters, const JoinGraph& graph,
                 RemoteJoins& remotes, Placer& placer) {
  std::vector<Expr> own_filters = key_filters;
  std::erase_if(own_filters, [&](const Expr& filter) { return !includes(tree.set, graph.relations_read(filter)); });
  const ColumnSet needed = remotes.needed_from(tree.set);
  if (is_single(tree.set)) {
    Plan plan = graph.relations()[first_of(tree.set)].plan;
    for (const Expr& filter : own_filters) {
      if (Plan narrowed = push_key_filter(plan, filter)) plan = narrowed;
    }
    return placer.place(plan, needed).local.build();
  }
  if (!tree.left) {
    const Option fetched = placer.fetch(remotes.remote_of(tree.set, own_filters), needed);
    return fetched.exists() ? fetched.build() : build_joins(*tree.fallback, own_filters, graph, remotes, placer);
  }

  std::vector<KeyFeed> feeds;
  if (tree.feed) {
    feeds.push_back({placer.context().columns.next_handle(), tree.feed->keys});
    placer.estimator().declare_feed(feeds[0].handle, tree.feed->probe.size);
    own_filters.push_back(make_expr({.kind = ExprKind::KeyFilter,
                                     .type = types::Bool,
                                     .arguments = tree.feed->probe.keys,
                                     .index = feeds[0].handle}));
  }
  Step left = build_joins(*tree.left, own_filters, graph, remotes, placer);
  Step right = build_joins(*tree.right, own_filters, graph, remotes, placer);
  std::erase_if(feeds, [&](const KeyFeed& feed) { return !placer.is_feed_used(feed.handle); });

  const JoinGraph::Link link = graph.link(tree.left->set, tree.right->set);
  std::vector<Expr> terms;
  terms.reserve(link.predicates.size());
  for (const JoinGraph::Predicate* predicate : link.predicates) terms.push_back(predicate->expr);
  const Join join =
      link.attached != nullptr ? link.attached->join : Join{JoinKind::Inner, conjunction(std::exchange(terms, {}))};
  std::vector<std::string> notes = {remotes.reason_apart(tree.left->set, tree.right->set)};
  std::erase(notes, "");
  const Estimate estimate{graph.rows(tree.set), left->guessed || right->guessed, {}};
  Step joined =
      placer.join_step(join, std::move(left), std::move(right), united(needed, columns_read(conjunction(terms))),
                       estimate, tree.cost, std::move(feeds), tree.feed && tree.feed->from_left, std::move(notes));
  return placer.filter_step(std::move(joined), terms, estimate);
}

}  // namespace sluice
