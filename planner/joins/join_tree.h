#pragma once

#include <memory>

#include "planner/joins/join_hints.h"
#include "planner/joins/remote_joins.h"

namespace sluice {

// One way to get a set of relations into the gateway. A tree without sides is one relation, or one source query.
struct JoinTree {
  // Makes the join dependent: one side's keys narrow a relation of the other.
  struct Feed {
    bool from_left;
    std::vector<Expr> keys;  // over the side that feeds
    Probe probe;             // over the relation that is narrowed
  };

  Relations set;
  double cost;
  std::shared_ptr<const JoinTree> left = nullptr;
  std::shared_ptr<const JoinTree> right = nullptr;
  std::optional<Feed> feed = std::nullopt;
  // For a source query over several relations: what to do if the source turns out to refuse it.
  std::shared_ptr<const JoinTree> fallback = nullptr;
  int violations = 0;  // of hints, which count before any cost
};

// One join region, with what both the search and the building of its tree need.
struct JoinRegion {
  JoinRegion(const JoinGraph& joins, const ColumnSet& needed, Placer& owner)
      : graph(joins), placer(owner), remotes(joins, needed, owner), hints(joins, owner.context().hints) {}

  // Makes the steps of a tree. `key_filters` come from dependent joins above it.
  Step build(const JoinTree& tree, std::vector<Expr> key_filters = {});

  const JoinGraph& graph;
  Placer& placer;
  RemoteJoins remotes;
  JoinHints hints;

 private:
  Step build_relation(Relations relation, const std::vector<Expr>& key_filters);
  Step build_join(const JoinTree& tree, std::vector<Expr> key_filters);
  Step build_merge(const JoinTree& tree, const Join& join, const ColumnSet& needed, bool is_demanded);
};

}  // namespace sluice
