#pragma once

#include "planner/placement/placer.h"

namespace sluice {

// Which sets of a join graph's relations one source can join, and what fetching them costs.
class RemoteJoins {
 public:
  RemoteJoins(const JoinGraph& graph, const ColumnSet& needed, Placer& placer);

  // The columns that the set must give: to the plan above, and to joins with relations outside it.
  ColumnSet needed_from(Relations set) const;
  const Placement& placement_of(std::size_t relation) const { return *placements_[relation]; }

  // Null unless they are all at one source that can join them.
  const Source* source_of(Relations set);
  // Without translating anything. With a probe, that of the rows that match its keys.
  double fetch_cost(Relations set, const Probe* probe = nullptr);
  double transfer_cost(Relations set, const Source& source) const;
  double key_cost(const Source& source, const Probe& probe) const;

  // `key_filters` each read one relation of the set.
  Remote remote_of(Relations set, const std::vector<Expr>& key_filters = {});
  // All relations at the source of `set`, to which the rows of the others are sent.
  std::optional<Remote> shipped_to(Relations set, const Option& others);

  // Why two sets of one source are not joined there; empty if they are of different sources.
  std::optional<NotPushed> reason_apart(Relations left, Relations right);

 private:
  struct Wanted {
    ColumnId column;
    Relations owner;
    Relations readers;  // all bits when the plan above reads it
    double width;
  };

  const Remote* remote_of_relation(std::size_t relation) const;
  std::vector<Plan> fragments_of(Relations set) const;
  const Verdict& verdict_on(const JoinGraph::Predicate& predicate, const Source& source);
  const Verdict& verdict_on_attaching(std::size_t relation, const Source& source);

  const JoinGraph& graph_;
  Placer& placer_;
  std::vector<Wanted> wanted_;
  std::vector<const Placement*> placements_;
  std::map<const JoinGraph::Predicate*, Verdict> predicate_verdicts_;
  std::map<std::size_t, Verdict> attachment_verdicts_;
};

}  // namespace sluice
