#include "planner/joins/join_hints.h"

#include <algorithm>

namespace sluice {
namespace {

using enum HintKind;

bool supplies_keys(HintKind kind) { return kind == MakeIndependent || kind == DependentJoin; }
bool shapes_its_join(HintKind kind) { return kind == MakeDependent || kind == MergeJoin || supplies_keys(kind); }

}  // namespace

JoinHints::JoinHints(const JoinGraph& graph, HintBook& book) : graph_(graph), book_(book) {
  if (book.empty()) return;
  for (const JoinGraph::Relation& relation : graph.relations()) tables_.push_back(tables_of(relation.plan));
  for (const Hint* hint : book.applicable()) {
    const Item item{hint, relations_of(hint->targets[0]),
                    hint->targets.size() > 1 ? relations_of(hint->targets[1]) : 0};
    if (item.set == 0 || !allows(item.set)) continue;
    if (hint->kind == JoinOrder || hint->kind == Preserve) {
      std::vector<std::pair<Relations, Relations>> pairs;
      if (is_single(item.set) || !add_order(hint->targets[0], pairs)) continue;
      for (const auto& [left, right] : pairs) nodes_.insert(nodes_.end(), {left, right, left | right});
      pairs_.insert(pairs_.end(), pairs.begin(), pairs.end());
    } else if (item.set == graph.all() || !is_whole(item.set)) {
      continue;
    } else if (shapes_its_join(hint->kind)) {
      nodes_.push_back(item.set);
    }
    items_.push_back(item);
  }
}

// 0 if a relation is partly in it.
Relations JoinHints::relations_of(const HintTarget& target) const {
  Relations set = 0;
  const auto is_named = [&](std::uint32_t table) {
    return std::count(target.tables.begin(), target.tables.end(), table) > 0;
  };
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    if (std::none_of(tables_[i].begin(), tables_[i].end(), is_named)) continue;
    if (!std::all_of(tables_[i].begin(), tables_[i].end(), is_named)) return 0;
    set |= only(i);
  }
  return set;
}

bool JoinHints::is_whole(Relations set) const {
  const std::vector<std::size_t> members = members_of(set);
  const auto is_inner = [&](std::size_t i) { return !graph_.relations()[i].is_attached(); };
  const auto is_met = [&](std::size_t i) { return includes(set, graph_.relations()[i].needs); };
  return members.size() == 1 ||
         (std::any_of(members.begin(), members.end(), is_inner) && std::all_of(members.begin(), members.end(), is_met));
}

bool JoinHints::add_order(const HintTarget& target, std::vector<std::pair<Relations, Relations>>& pairs) const {
  const Relations set = relations_of(target);
  if (set == 0 || is_single(set)) return true;
  if (!is_whole(set) || !allows(set)) return false;
  if (target.parts.size() != 2) return true;
  const Relations left = relations_of(target.parts[0]);
  const Relations right = relations_of(target.parts[1]);
  // A side whose tables were all removed leaves no join.
  if (left != 0 && right != 0) {
    if (!graph_.can_join(left, right) && !graph_.can_join(right, left)) return false;
    pairs.emplace_back(left, right);
  }
  return (left | right) == set && add_order(target.parts[0], pairs) && add_order(target.parts[1], pairs);
}

bool JoinHints::allows(Relations set) const {
  return std::all_of(nodes_.begin(), nodes_.end(),
                     [&](Relations node) { return (set & node) == 0 || includes(set, node) || includes(node, set); });
}

bool JoinHints::allows_fetch(Relations set) const {
  return std::none_of(items_.begin(), items_.end(), [&](const Item& item) {
    return shapes_its_join(item.hint->kind) && set != item.set && includes(set, item.set);
  });
}

bool JoinHints::orders(Relations left, Relations right) const {
  return std::find(pairs_.begin(), pairs_.end(), std::pair(left, right)) != pairs_.end();
}

bool JoinHints::forbids_narrowing(Relations relation) const {
  return std::any_of(items_.begin(), items_.end(), [&](const Item& item) {
    return (item.hint->kind == MakeNotDependent || supplies_keys(item.hint->kind)) && includes(item.set, relation);
  });
}

int JoinHints::violations(Relations left, Relations right, Relations narrowed) const {
  return static_cast<int>(std::count_if(items_.begin(), items_.end(), [&](const Item& item) {
    if (item.set != left && item.set != right) return false;
    switch (item.hint->kind) {
      case MakeDependent: return narrowed != item.set;
      case MakeIndependent:
      case DependentJoin: return narrowed == 0;
      case MergeJoin: return narrowed != 0;
      // The input that is held whole is the one that can give keys.
      case Replicated: return item.other == (left | right) - item.set && narrowed == item.other;
      case Partitioned: return item.other == (left | right) - item.set && narrowed != 0;
      default: return false;
    }
  }));
}

Relations JoinHints::shipping_target() const {
  const auto found = std::find_if(items_.begin(), items_.end(), [](const Item& item) { return item.hint->ships_join; });
  return found == items_.end() ? 0 : found->set;
}

JoinHints::Demands JoinHints::apply(Relations left, Relations right, Relations narrowed, bool has_keys) {
  Demands demands;
  for (const Item& item : items_) {
    if (item.set != left && item.set != right) continue;
    const HintKind kind = item.hint->kind;
    if (kind == MakeDependent && narrowed == item.set && !item.hint->ships_join) {
      if (item.hint->amount) demands.max_keys = static_cast<double>(*item.hint->amount);
    } else if (kind == MergeJoin && has_keys) {
      demands.merges = true;
    } else if ((kind == Replicated || (kind == Partitioned && has_keys)) && item.other == (left | right) - item.set &&
               demands.distribution == JoinStep::Distribution::Any) {
      demands.distribution =
          kind == Replicated ? JoinStep::Distribution::Replicated : JoinStep::Distribution::Partitioned;
      demands.builds_left = item.other == left;
    } else if (!supplies_keys(kind) || narrowed == 0) {
      continue;
    }
    book_.mark_used(*item.hint);
  }
  return demands;
}

void JoinHints::apply_to_whole(bool is_shipped) {
  for (const Item& item : items_) {
    const HintKind kind = item.hint->kind;
    if (kind == JoinOrder || kind == Preserve || kind == MakeNotDependent || (item.hint->ships_join && is_shipped))
      book_.mark_used(*item.hint);
  }
}

}  // namespace sluice
