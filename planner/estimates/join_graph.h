#pragma once

#include <functional>
#include <map>
#include <vector>

#include "planner/estimates/estimate.h"
#include "planner/physical_plan.h"

namespace sluice {

class Estimator;

// A set of the relations of one JoinGraph, a bit each.
using Relations = __uint128_t;

constexpr Relations only(std::size_t relation) { return Relations{1} << relation; }
constexpr bool includes(Relations whole, Relations part) { return (part & ~whole) == 0; }
constexpr bool is_single(Relations set) { return (set & (set - 1)) == 0; }
std::size_t first_of(Relations set);
int size_of(Relations set);
std::vector<std::size_t> members_of(Relations set);

// Whether the plan is a tree of joins, and filters over them, that may be reordered.
bool is_join_region(const Plan& plan);

// The keys of a join condition, and the terms that are left.
std::vector<JoinKey> take_join_keys(std::vector<Expr>& terms, const ColumnSet& left, const ColumnSet& right);

// A join region as its inputs and the predicates between them, with an estimate for each subset.
class JoinGraph {
 public:
  // The right side of a join that is not inner is *attached*: it joins, as a whole, any set that holds what it needs.
  struct Relation {
    Plan plan;
    Join join;
    Relations needs = 0;
    double rows = 1;
    double factor = 1;               // by which it multiplies the rows of a set
    std::vector<JoinKey> keys = {};  // of an attached one, whose own side is the right

    bool is_attached() const { return join.kind != JoinKind::Inner; }
  };

  struct Predicate {
    Expr expr;
    Relations reads = 0;
    double selectivity = 1;
    int group = -1;  // of equal columns; any one predicate of a group does for a join
    // Of an equality that can be a key: what its left side reads. Its right side reads the rest.
    Relations left_reads = 0;
  };

  // How two sets are joined.
  struct Link {
    const Relation* attached = nullptr;  // the right set; the predicates then filter the join's result
    std::vector<const Predicate*> predicates;
  };

  JoinGraph(const Plan& root, Estimator& estimator);

  const std::vector<Relation>& relations() const { return relations_; }
  const std::vector<Predicate>& predicates() const { return predicates_; }
  Relations all() const { return ~Relations{0} >> (128 - relations_.size()); }
  Relations relations_read(const Expr& expr) const;
  Relations owner_of(ColumnId column) const;

  bool is_lone_attachment(Relations set) const { return is_single(set) && (set & attached_) != 0; }
  bool can_join(Relations left, Relations right) const;
  // Whether can_join() and that would be no cross product.
  bool is_connected(Relations left, Relations right) const;
  // The relations that a set may be connected to.
  Relations neighbours_of(Relations set) const;
  Link link(Relations left, Relations right) const;
  std::vector<JoinKey> keys(const Link& link, Relations left) const;

  double rows(Relations set) const;
  // The distinct values of the keys' left or right sides in `from`, and the share of the other side that they match.
  FeedEstimate feed(const std::vector<JoinKey>& keys, bool from_left, Relations from) const;
  const Estimate& estimate() const { return estimate_; }

  // Joins the parts, each of which stands for a set of relations, leaving out the predicates that `keep` refuses.
  using Part = std::pair<Relations, Plan>;
  Plan assemble(std::vector<Part> parts, const std::function<bool(const Predicate&)>& keep = nullptr) const;
  std::vector<Part> parts_of(Relations set) const;
  // The predicates that read only the set, which a part for it has to apply itself.
  Expr condition_within(Relations set) const;

 private:
  // Two relations that are joined on several columns, of which some are a key of one, match as that key does, and not
  // by each column's own luck.
  struct CompositeKey {
    Relations first;
    Relations second;  // the later relation
    double correction;
  };

  void flatten(const Plan& plan, std::vector<Expr>& terms, std::size_t reserved);
  void add_predicates(const std::vector<Expr>& terms);
  void add_predicate(const Expr& expr, int group);
  void attach(Relation& relation, Relations own);
  double composite_correction(std::size_t first, std::size_t second) const;
  void find_composite_keys();
  double distinct_in(const Expr& key, Relations set) const;

  const EstimationContext& context_;
  std::vector<Relation> relations_;
  std::vector<Predicate> predicates_;
  std::vector<std::vector<Column>> groups_;
  std::vector<CompositeKey> composite_keys_;
  std::unordered_map<ColumnId, Relations> owners_;
  std::unordered_map<ColumnId, int> group_of_;
  Relations attached_ = 0;
  Estimate estimate_;
  std::unordered_map<ColumnId, ColumnEstimate> columns_;  // as their own relations give them
  mutable std::map<Relations, double> rows_;
};

}  // namespace sluice
