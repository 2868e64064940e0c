#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/memory.h"
#include "planner/plan_cache.h"

namespace sluice {

class Gateway;

// Where a session keeps its plans. That is the gateway's cache, unless the session gives query_cache another size: it
// then has a cache of its own, which counts as the gateway's memory and pushes out nobody else's plans.
class SessionPlans {
 public:
  explicit SessionPlans(Gateway& gateway) : gateway_(gateway) {}

  // As PlanCache's. `capacity` is the session's query_cache, in bytes.
  std::shared_ptr<const CachedQuery> find(std::size_t capacity, const std::string& key,
                                          std::span<const Literal> literals, const EvalContext& context,
                                          std::vector<Value>& lifted);
  void add(std::size_t capacity, const std::string& key, std::shared_ptr<const CachedQuery> query);

  struct Status {
    PlanCache::Status cache;
    std::uint64_t hits;
    std::uint64_t misses;
  };
  std::optional<Status> own_status() const;  // nothing while it uses the gateway's cache; thread-safe

 private:
  bool choose_own(std::size_t capacity);

  Gateway& gateway_;
  PlanCache own_;
  MemoryCharge charge_;
  std::atomic<std::size_t> own_capacity_ = 0;
  std::atomic<std::uint64_t> hits_ = 0;
  std::atomic<std::uint64_t> misses_ = 0;
};

}  // namespace sluice
