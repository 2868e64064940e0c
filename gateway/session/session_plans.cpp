#include "gateway/session/session_plans.h"

#include <utility>

#include "gateway/gateway.h"

namespace sluice {

bool SessionPlans::choose_own(std::size_t capacity) {
  const std::size_t wanted = capacity == gateway_.plan_cache_bytes() ? 0 : capacity;
  if (wanted != own_capacity_) {
    own_capacity_ = wanted;
    own_.clear();
    own_.set_capacity(wanted);
    charge_ = {};
  }
  return wanted != 0;
}

std::shared_ptr<const CachedQuery> SessionPlans::find(std::size_t capacity, const std::string& key,
                                                      std::span<const Literal> literals, const EvalContext& context,
                                                      std::vector<Value>& lifted) {
  if (!choose_own(capacity)) return gateway_.plan_cache().find(key, literals, context, lifted);
  std::shared_ptr<const CachedQuery> query = own_.find(key, literals, context, lifted);
  if (query) ++hits_;
  return query;
}

void SessionPlans::add(std::size_t capacity, const std::string& key, std::shared_ptr<const CachedQuery> query) {
  if (!choose_own(capacity)) return gateway_.plan_cache().add(key, std::move(query));
  ++misses_;
  own_.add(key, std::move(query));
  try {
    const MemoryScope scope(gateway_.memory());
    charge_.set(own_.status().bytes);
  } catch (const SqlError&) {
    // Statements need the memory more than plans do.
    own_.clear();
    charge_ = {};
  }
}

std::optional<SessionPlans::Status> SessionPlans::own_status() const {
  if (own_capacity_ == 0) return std::nullopt;
  return Status{own_.status(), hits_, misses_};
}

}  // namespace sluice
