#pragma once

#include <set>

#include "algebra/hints.h"
#include "algebra/traversal.h"

namespace sluice {

using Tables = std::set<std::uint32_t>;

// The Scan::item of each table that a plan reads.
Tables tables_of(const Plan& plan);

// A query's hints, and what has become of each.
class HintBook {
 public:
  explicit HintBook(const std::vector<Hint>& hints);

  bool empty() const { return applicable_.empty(); }
  const std::vector<const Hint*>& applicable() const { return applicable_; }
  // The hint of this kind whose target is exactly the plan's tables, or null.
  const Hint* find(HintKind kind, const Plan& plan) const;

  void mark_used(const Hint& hint) { used_.insert(&hint); }
  std::vector<HintOutcome> outcomes() const;

 private:
  const std::vector<Hint>& hints_;
  std::vector<const Hint*> applicable_;
  std::set<const Hint*> used_;
};

}  // namespace sluice
