#pragma once

#include <optional>

#include "planner/estimates/join_graph.h"
#include "planner/hint_book.h"

namespace sluice {

// The hints that bear on one join region, in terms of its relations.
class JoinHints {
 public:
  JoinHints(const JoinGraph& graph, HintBook& book);

  // Whether a tree may have this set as a node, and whether one source query may hide the joins inside it.
  bool allows(Relations set) const;
  bool allows_fetch(Relations set) const;
  // Whether a hint has these two as the left and the right side of a join.
  bool orders(Relations left, Relations right) const;
  bool forbids_narrowing(Relations relation) const;
  // How many hints a join goes against. `narrowed` is the side that gets the other's keys, or 0.
  int violations(Relations left, Relations right, Relations narrowed) const;
  // The item of a MAKEDEP(JOIN), or 0.
  Relations shipping_target() const;

  // What the hints ask of a join that is being built. These note the hints as used.
  struct Demands {
    bool merges = false;
    JoinStep::Distribution distribution = JoinStep::Distribution::Any;
    bool builds_left = false;  // with a distribution
    std::optional<double> max_keys = std::nullopt;
  };
  Demands apply(Relations left, Relations right, Relations narrowed, bool has_keys);
  void apply_to_whole(bool is_shipped);

 private:
  struct Item {
    const Hint* hint;
    Relations set;
    Relations other;  // the right input of REPLICATED and PARTITIONED
  };

  Relations relations_of(const HintTarget& target) const;
  bool is_whole(Relations set) const;
  bool add_order(const HintTarget& target, std::vector<std::pair<Relations, Relations>>& pairs) const;

  const JoinGraph& graph_;
  HintBook& book_;
  std::vector<Tables> tables_;  // of each relation
  std::vector<Item> items_;
  std::vector<Relations> nodes_;  // sets that every tree must have
  std::vector<std::pair<Relations, Relations>> pairs_;
};

}  // namespace sluice
