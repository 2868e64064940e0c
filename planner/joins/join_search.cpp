#include "planner/joins/join_search.h"

#include <algorithm>

#include "planner/alternatives/alternatives.h"
#include "planner/joins/join_tree.h"

namespace sluice {
namespace {

using Tree = std::shared_ptr<const JoinTree>;

// Two inputs that do not wait for each other run at once, though seldom at full speed.
double side_by_side(double left, double right) { return std::max(left, right) + 0.7 * std::min(left, right); }

class JoinSearch {
 public:
  explicit JoinSearch(JoinRegion& region)
      : graph_(region.graph),
        remotes_(region.remotes),
        hints_(region.hints),
        placer_(region.placer),
        steering_(placer_.steering()) {}

  Tree run() {
    std::vector<Relations> parts;
    for (const std::size_t i : members_of(graph_.all())) {
      parts.push_back(only(i));
      // A table that is read whole may have grown since its statistics were taken, where one read by keys is safe.
      constexpr double kUnfilteredRisk = 300;
      const double risk = graph_.relations()[i].plan->as<Scan>() != nullptr ? kUnfilteredRisk : 0;
      entries_[only(i)].best =
          std::make_shared<const JoinTree>(JoinTree{only(i), remotes_.placement_of(i).local.cost + risk});
    }
    if (steering_.join_order_by_user) {
      for (std::size_t i = 1; i < parts.size(); ++i) join_and_settle(only(i) - 1, only(i));
    } else {
      join_greedily(search_exhaustively() ? largest_solved_parts() : parts);
    }
    return best(graph_.all());
  }

  Tree best(Relations set) const {
    const auto found = entries_.find(set);
    return found == entries_.end() ? nullptr : found->second.best;
  }

 private:
  struct Entry {
    Tree best;
    Tree fetched;  // as one source query, which may win once it is narrowed by keys
  };

  // As ((a -> b) x [c d]): a's keys narrow b, and one source query joins c and d.
  std::string describe(const JoinTree& tree) const {
    if (tree.left)
      return fmt::format("({} {} {})", describe(*tree.left), !tree.feed ? "x" : (tree.feed->from_left ? "->" : "<-"),
                         describe(*tree.right));
    std::string names;
    for (const std::size_t i : members_of(tree.set)) {
      const Scan* scan = filtered_scan(graph_.relations()[i].plan);
      names += (names.empty() ? "" : " ") + (scan != nullptr ? scan->table->name : "subquery");
    }
    return is_single(tree.set) ? names : '[' + names + ']';
  }

  void offer(JoinTree tree) {
    const Relations narrowed = !tree.feed ? 0 : (tree.feed->from_left ? tree.right : tree.left)->set;
    tree.violations =
        tree.left->violations + tree.right->violations + hints_.violations(tree.left->set, tree.right->set, narrowed);
    if (tree.set == graph_.all()) {
      placer_.context().log([&] { return fmt::format("Joins {}: cost {:.0f}", describe(tree), tree.cost); });
    }
    Tree& best = entries_[tree.set].best;
    if (!best || std::pair(tree.violations, tree.cost) < std::pair(best->violations, best->cost))
      best = std::make_shared<const JoinTree>(std::move(tree));
  }

  // Called once a set's splits have all been tried.
  void settle(Relations set) {
    if (remotes_.source_of(set) == nullptr || !hints_.allows_fetch(set)) return;
    Entry& entry = entries_.at(set);
    entry.fetched = std::make_shared<const JoinTree>(
        JoinTree{.set = set, .cost = remotes_.fetch_cost(set), .fallback = entry.best});
    if (!steering_.is_clearly_cheaper(entry.best->cost, entry.fetched->cost)) entry.best = entry.fetched;
  }

  // The source query below `tree` that reads `relation`, and the share of its rows that other keys leave.
  std::pair<const JoinTree*, double> leaf_of(const JoinTree& tree, Relations relation) const {
    if (!tree.left) return {&tree, 1};
    auto [leaf, share] = leaf_of(includes(tree.left->set, relation) ? *tree.left : *tree.right, relation);
    if (tree.feed && includes(leaf->set, graph_.relations_read(tree.feed->probe.keys[0])))
      share *= tree.feed->probe.size.selectivity;
    return {leaf, share};
  }

  // The cost of `tree` when the probe narrows one of its relations.
  double narrowed_cost(const JoinTree& tree, const Probe& probe, Relations relation, const Source& source) {
    const auto [leaf, share] = leaf_of(tree, relation);
    if (share < 1) {
      return tree.cost - remotes_.transfer_cost(leaf->set, source) * share * (1 - probe.size.selectivity) / 2 +
             remotes_.key_cost(source, probe);
    }
    double cost = remotes_.source_of(leaf->set) != nullptr ? remotes_.fetch_cost(leaf->set, &probe)
                                                           : std::numeric_limits<double>::infinity();
    const Plan& plan = graph_.relations()[first_of(relation)].plan;
    if (is_single(leaf->set) && filtered_scan(plan) == nullptr) {
      // Part of it may run here. Suppose that all of it shrinks as the sources' work does.
      const double shrinking =
          std::max(placer_.work().of(plan, &probe) / placer_.work().of(plan), probe.size.selectivity);
      cost = std::min(cost, placer_.query_cost(source) + leaf->cost * shrinking + remotes_.key_cost(source, probe));
    } else if (remotes_.source_of(leaf->set) == nullptr) {
      cost = leaf->cost * probe.size.selectivity + placer_.query_cost(source) + placer_.work().of(plan, &probe) +
             remotes_.key_cost(source, probe);
    }
    return tree.cost - leaf->cost + cost * steering_.dependent_premium;
  }

  // The source that a filter on these keys would reach, if it takes key lists.
  const Source* source_narrowed_by(const std::vector<Expr>& keys, Relations relation) {
    ColumnSet read = columns_read(conjunction(keys));
    const auto [entry, is_new] = narrowable_.try_emplace(std::move(read), nullptr);
    if (!is_new) return entry->second;
    const Expr filter = make_expr({ExprKind::KeyFilter, types::Bool, keys});
    const Plan narrowed = push_key_filter(graph_.relations()[first_of(relation)].plan, filter);
    if (!narrowed) return nullptr;
    const Source*& source = entry->second;
    contains_node(narrowed, [&](const Plan& node) {
      if (node->as<Filter>() == nullptr || node->input()->as<Scan>() == nullptr) return false;
      const Expr last = conjuncts(node->as<Filter>()->predicate).back();
      const Source* own = node->input()->as<Scan>()->table->source.get();
      if (last->kind == ExprKind::KeyFilter && placer_.keys_per_query(*own) > 0 &&
          placer_.check(last, node->inputs, *own).exact())
        source = own;
      return source != nullptr;
    });
    return source;
  }

  // Each key alone, and those of one relation together.
  std::vector<std::vector<JoinKey>> key_choices(const std::vector<JoinKey>& keys, bool from_left,
                                                Relations target) const {
    std::vector<std::vector<JoinKey>> choices;
    std::map<Relations, std::vector<JoinKey>> by_relation;
    for (const JoinKey& key : keys) {
      const Relations read = graph_.relations_read(from_left ? key.right : key.left);
      // Narrowing a padded side from above would turn its matches into NULLs.
      if (key.nulls_match || !is_single(read) || (read != target && graph_.is_lone_attachment(read))) continue;
      choices.push_back({key});
      by_relation[read].push_back(key);
    }
    for (auto& [relation, together] : by_relation) {
      if (together.size() > 1) choices.push_back(std::move(together));
    }
    return choices;
  }

  void try_dependent(const Tree& left, const Tree& right, const std::vector<JoinKey>& keys, bool from_left) {
    const Tree& feeder = from_left ? left : right;
    const Tree& target = from_left ? right : left;
    const Relations set = left->set | right->set;
    if (feeder->cost >= best(set)->cost && best(set)->violations == 0) return;
    for (const std::vector<JoinKey>& choice : key_choices(keys, from_left, target->set)) {
      JoinTree::Feed feed{from_left, {}, {{}, graph_.feed(choice, from_left, feeder->set)}};
      for (const JoinKey& key : choice) {
        feed.keys.push_back(from_left ? key.left : key.right);
        feed.probe.keys.push_back(from_left ? key.right : key.left);
      }
      if (!graph_.is_lone_attachment(right->set)) {
        // At least the rows that the join is expected to keep.
        const double kept =
            graph_.rows(set) / graph_.rows(target->set) * feed.probe.size.keys / graph_.rows(feeder->set);
        feed.probe.size.selectivity = std::clamp(kept, feed.probe.size.selectivity, 1.0);
      }
      const Relations relation = graph_.relations_read(feed.probe.keys[0]);
      const Source* source = source_narrowed_by(feed.probe.keys, relation);
      if (source == nullptr || hints_.forbids_narrowing(relation)) continue;
      const double matching = graph_.rows(target->set) * feed.probe.size.selectivity;
      const double joining = placer_.join_cost({graph_.rows(feeder->set), matching, graph_.rows(set), true, true});
      const Tree& fetched = entries_.at(target->set).fetched;
      for (const Tree& narrowed : {target, fetched != target ? fetched : nullptr}) {
        if (!narrowed) continue;
        const double cost = feeder->cost + narrowed_cost(*narrowed, feed.probe, relation, *source) + joining;
        offer({set, cost, from_left ? left : narrowed, from_left ? narrowed : right, feed});
      }
    }
  }

  void try_join(Relations left_set, Relations right_set) {
    if (hints_.orders(right_set, left_set)) std::swap(left_set, right_set);
    if (!graph_.can_join(left_set, right_set)) std::swap(left_set, right_set);
    const Tree left = best(left_set);
    const Tree right = best(right_set);
    const JoinGraph::Link link = graph_.link(left_set, right_set);
    const std::vector<JoinKey> keys = graph_.keys(link, left_set);
    const bool has_keys = !keys.empty() || (link.attached != nullptr && link.attached->join.mark_test);
    const double joining = placer_.join_cost(
        {graph_.rows(left_set), graph_.rows(right_set), graph_.rows(left_set | right_set), has_keys, false});
    offer({left_set | right_set, side_by_side(left->cost, right->cost) + joining, left, right});
    if (keys.empty() || !steering_.nested_joins || !steering_.filter_pushdown) return;
    try_dependent(left, right, keys, true);
    if (link.attached == nullptr || link.attached->join.kind == JoinKind::Semi) try_dependent(left, right, keys, false);
  }

  void join_and_settle(Relations left, Relations right) {
    try_join(left, right);
    settle(left | right);
  }

  bool are_connected(Relations a, Relations b) const {
    return hints_.allows(a | b) &&
           (graph_.is_connected(a, b) || graph_.is_connected(b, a) || hints_.orders(a, b) || hints_.orders(b, a));
  }

  // False, having done nothing, if there are too many ways.
  bool search_exhaustively() {
    const bool is_thorough = steering_.optimization_level >= 5;
    const std::size_t most_relations = is_thorough ? 15 : 12;
    const std::size_t most_splits = is_thorough ? 200'000 : 2500;
    if (steering_.optimization_level < 3 || graph_.relations().size() > most_relations) return false;
    const auto all = static_cast<std::uint32_t>(graph_.all());
    std::vector<bool> is_solvable(all + 1);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> splits;
    for (std::uint32_t set = 1; set <= all; ++set) {
      is_solvable[set] = is_single(set);
      for (std::uint32_t right = (set - 1) & set; right > (set ^ right); right = (right - 1) & set) {
        if (!is_solvable[right] || !is_solvable[set ^ right] || !are_connected(set ^ right, right)) continue;
        is_solvable[set] = true;
        splits.emplace_back(set ^ right, right);
      }
      if (splits.size() > most_splits) return false;
    }
    for (auto split = splits.begin(); split != splits.end(); ++split) {
      const std::uint32_t set = split->first | split->second;
      try_join(split->first, split->second);
      if (split + 1 == splits.end() || (split[1].first | split[1].second) != set) settle(set);
    }
    return true;
  }

  std::vector<Relations> largest_solved_parts() const {
    std::vector<Relations> parts;
    for (Relations rest = graph_.all(); rest != 0; rest &= ~parts.back()) {
      Relations largest = 0;
      for (const auto& [set, entry] : entries_) {
        if (includes(rest, set) && size_of(set) > size_of(largest)) largest = set;
      }
      parts.push_back(largest);
    }
    return parts;
  }

  // Joins the pair with the fewest rows, a cross product only when no pair is connected, and against the hints only
  // when they leave no pair at all.
  void join_greedily(std::vector<Relations> parts) {
    enum class Pairs : std::uint8_t { Connected, Hinted, Any };
    while (parts.size() > 1) {
      std::pair<Relations, Relations> chosen;
      double fewest = std::numeric_limits<double>::infinity();
      for (const Pairs among : {Pairs::Connected, Pairs::Hinted, Pairs::Any}) {
        const bool connected_only = among == Pairs::Connected;
        for (const Relations left : parts) {
          const Relations near = connected_only ? graph_.neighbours_of(left) : graph_.all();
          for (const Relations right : parts) {
            if (left == right || (near & right) == 0 ||
                !(connected_only ? graph_.is_connected(left, right) : graph_.can_join(left, right)))
              continue;
            if (among != Pairs::Any && !hints_.allows(left | right)) continue;
            if (chosen.first == 0 || graph_.rows(left | right) < fewest)
              std::tie(fewest, chosen) = std::pair(graph_.rows(left | right), std::pair(left, right));
          }
        }
        if (chosen.first != 0) break;
      }
      join_and_settle(chosen.first, chosen.second);
      std::erase(parts, chosen.second);
      *std::find(parts.begin(), parts.end(), chosen.first) |= chosen.second;
    }
  }

  const JoinGraph& graph_;
  RemoteJoins& remotes_;
  const JoinHints& hints_;
  Placer& placer_;
  const Steering& steering_;
  std::map<Relations, Entry> entries_;
  std::map<ColumnSet, const Source*> narrowable_;
};

// For each source that could take over the whole region if the other relations' rows were sent to it.
std::vector<Relations> shipping_targets(const JoinGraph& graph, RemoteJoins& remotes) {
  std::map<std::string, Relations> by_source;
  for (const std::size_t i : members_of(graph.all())) {
    const Source* source = remotes.source_of(only(i));
    if (source != nullptr && profile_of(*source).takes_shipped_rows) by_source[source->name] |= only(i);
  }
  std::vector<Relations> targets;
  for (const auto& [name, set] : by_source) {
    constexpr double kMostShippedRows = 100'000;
    const Relations rest = graph.all() & ~set;
    constexpr double kMostJoinedRows = 500'000;
    // A source takes shipped rows for few, and looks each up by index, which is ruinous when they match a whole table.
    if (rest == 0 || graph.estimate().guessed || graph.rows(graph.all()) > kMostJoinedRows) continue;
    if (graph.rows(rest) <= kMostShippedRows && graph.rows(graph.all()) > 2 * graph.rows(rest) + 100)
      targets.push_back(set);
  }
  return targets;
}

}  // namespace

Placement search_joins(const JoinGraph& graph, const ColumnSet& needed, Placer& placer) {
  const auto region = std::make_shared<JoinRegion>(graph, needed, placer);
  RemoteJoins& remotes = region->remotes;
  const auto option_for = [&](const Tree& tree) {
    return Option{tree->cost, [tree, region] { return region->build(*tree); }};
  };
  JoinSearch search(*region);
  Placement placement{option_for(search.run())};
  if (remotes.source_of(graph.all()) != nullptr && region->hints.allows_fetch(graph.all()))
    placement.remotes.push_back(remotes.remote_of(graph.all()));
  const auto shipped_to = [&](Relations set) {
    const Tree others = search.best(graph.all() & ~set);
    const bool can_ship = others && !graph.is_lone_attachment(others->set) && placer.steering().join_pushdown &&
                          placer.steering().nested_joins;
    return can_ship ? remotes.shipped_to(set, option_for(others)) : std::nullopt;
  };

  const auto demanded =
      region->hints.shipping_target() != 0 ? shipped_to(region->hints.shipping_target()) : std::nullopt;
  const Option fetched = demanded ? placer.fetch(*demanded, needed) : Option();
  region->hints.apply_to_whole(fetched.exists());
  if (fetched.exists()) return {fetched, {*demanded}};
  for (const Relations set :
       placer.context().hints.empty() ? shipping_targets(graph, remotes) : std::vector<Relations>()) {
    if (auto shipped = shipped_to(set)) placement.remotes.push_back(std::move(*shipped));
  }
  return placement;
}

}  // namespace sluice
