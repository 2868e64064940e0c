#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "planner/planner.h"
#include "sql/literals.h"

namespace sluice {

// A bound query, with the last few plans that were made for it. Thread-safe.
class CachedQuery {
 public:
  // `literals` are those that it was bound with.
  explicit CachedQuery(BoundQuery bound, std::span<const Literal> literals = {}, std::string fingerprint = {})
      : bound_(std::move(bound)), guard_(literals, bound_), fingerprint_(std::move(fingerprint)) {}

  const BoundQuery& bound() const { return bound_; }
  // Of all texts of its shape, if these are known to hold no secret. Otherwise empty.
  const std::string& fingerprint() const { return fingerprint_; }
  // One that suits the request's parameters; `reused` says whether it was there already.
  std::shared_ptr<const PhysicalPlan> plan(const PlanRequest& request, bool& reused) const;

 private:
  friend class PlanCache;

  BoundQuery bound_;
  LiteralGuard guard_;
  std::string fingerprint_;
  mutable std::atomic<bool> used_ = false;  // since eviction last passed it
  mutable std::shared_mutex mutex_;
  mutable std::vector<std::shared_ptr<const PhysicalPlan>> plans_;
};

// Bound queries by the shape of their text, shared by all sessions. Thread-safe.
// A key is a shape together with everything else that binding and planning depend on.
class PlanCache {
 public:
  void set_capacity(std::size_t bytes);

  // A query that stands for a text with these literals, or null. Appends the values of its lifted ones to `lifted`.
  std::shared_ptr<const CachedQuery> find(const std::string& key, std::span<const Literal> literals,
                                          const EvalContext& context, std::vector<Value>& lifted) const;
  void add(const std::string& key, std::shared_ptr<const CachedQuery> query);
  void clear();

  struct Status {
    std::size_t shapes;
    std::size_t bytes;
    std::size_t capacity;
    std::uint64_t evictions;
  };
  Status status() const;

 private:
  // Queries of one shape differ in the literals that could not be lifted.
  using Variants = std::vector<std::shared_ptr<const CachedQuery>>;
  using Entries = std::unordered_map<std::string, Variants>;

  void evict();

  mutable std::shared_mutex mutex_;
  Entries entries_;
  std::deque<Entries::value_type*> ages_;  // oldest first
  std::size_t bytes_ = 0;
  std::size_t capacity_ = 0;
  std::uint64_t evictions_ = 0;
};

}  // namespace sluice
