#include "planner/plan_cache.h"

namespace sluice {
namespace {

constexpr std::size_t kPlansPerQuery = 4;
constexpr std::size_t kVariantsPerShape = 32;

// Trees share their nodes and have no size of their own, but they grow in step with the text and the result.
std::size_t estimated_bytes(const std::string& key, const CachedQuery& query) {
  return 4096 + 32 * key.size() + 512 * (query.bound().result.size() + query.bound().lifted.size());
}

}  // namespace

std::shared_ptr<const PhysicalPlan> CachedQuery::plan(const PlanRequest& request, bool& reused) const {
  reused = true;
  {
    const std::shared_lock lock(mutex_);
    for (const auto& plan : plans_) {
      if (plan_suits(*plan, request)) return plan;
    }
  }
  reused = false;
  auto plan = plan_query(bound_, request);
  const std::lock_guard lock(mutex_);
  if (plans_.size() == kPlansPerQuery) plans_.erase(plans_.begin());
  plans_.push_back(plan);
  return plan;
}

void PlanCache::set_capacity(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  capacity_ = bytes;
  evict();
}

std::shared_ptr<const CachedQuery> PlanCache::find(const std::string& key, std::span<const Literal> literals,
                                                   const EvalContext& context, std::vector<Value>& lifted) const {
  const std::shared_lock lock(mutex_);
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return nullptr;
  for (const auto& query : entry->second) {
    if (!query->guard_.match(literals, context, lifted)) continue;
    if (!query->used_.load(std::memory_order_relaxed)) query->used_.store(true, std::memory_order_relaxed);
    return query;
  }
  return nullptr;
}

void PlanCache::add(const std::string& key, std::shared_ptr<const CachedQuery> query) {
  const std::size_t bytes = estimated_bytes(key, *query);
  const std::lock_guard lock(mutex_);
  if (!query->bound().cacheable || bytes > capacity_ / 2) return;
  const auto [entry, is_new] = entries_.try_emplace(key);
  if (is_new) ages_.push_back(&*entry);
  Variants& variants = entry->second;
  if (variants.size() == kVariantsPerShape) {
    bytes_ -= estimated_bytes(key, *variants.front());
    variants.erase(variants.begin());
  }
  variants.push_back(std::move(query));
  bytes_ += bytes;
  evict();
}

void PlanCache::clear() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
  ages_.clear();
  bytes_ = 0;
}

PlanCache::Status PlanCache::status() const {
  const std::shared_lock lock(mutex_);
  return {entries_.size(), bytes_, capacity_, evictions_};
}

// The oldest go first, but one that was used since the last pass gets another round.
void PlanCache::evict() {
  while (bytes_ > capacity_) {
    Entries::value_type* entry = ages_.front();
    ages_.pop_front();
    std::erase_if(entry->second, [&](const std::shared_ptr<const CachedQuery>& query) {
      if (query->used_.exchange(false)) return false;
      bytes_ -= estimated_bytes(entry->first, *query);
      ++evictions_;
      return true;
    });
    if (entry->second.empty()) {
      entries_.erase(entries_.find(entry->first));
    } else {
      ages_.push_back(entry);
    }
  }
}

}  // namespace sluice
