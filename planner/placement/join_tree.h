#pragma once

#include <memory>

#include "planner/placement/remote_joins.h"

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
};

// Makes the steps of a tree. `key_filters` come from dependent joins above it.
Step build_joins(const JoinTree& tree, const std::vector<Expr>& key_filters, const JoinGraph& graph,
                 RemoteJoins& remotes, Placer& placer);

}  // namespace sluice
