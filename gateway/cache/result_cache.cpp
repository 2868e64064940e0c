#include "gateway/cache/result_cache.h"

#include <algorithm>
#include <utility>

#include "connectors/waiting.h"

namespace sluice {
namespace {

constexpr std::size_t kEntryBytes = 4096;  // for the bookkeeping and the plan

}  // namespace

struct ResultCache::Run {
  bool ended = false;
  bool refused = false;
  Result result;
};

ResultCache::Claim::Claim(ResultCache& cache, std::string user, std::string key)
    : cache_(cache), user_(std::move(user)), key_(std::move(key)) {
  cache_.runs_.emplace(key_, std::make_shared<Run>());
}

ResultCache::Claim::~Claim() {
  const std::lock_guard lock(cache_.mutex_);
  end(nullptr, false);
}

void ResultCache::Claim::keep(Result result, Clock::duration lifetime) {
  const std::lock_guard lock(cache_.mutex_);
  cache_.add(user_, key_, result, lifetime);
  end(std::move(result), false);
}

void ResultCache::Claim::refuse() {
  const std::lock_guard lock(cache_.mutex_);
  end(nullptr, true);
}

void ResultCache::Claim::end(Result result, bool refused) {
  if (std::exchange(ended_, true)) return;
  *cache_.runs_.extract(key_).mapped() = {true, refused, std::move(result)};
  cache_.run_ended_.notify_all();
}

void ResultCache::set_capacity(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  status_.capacity = bytes;
  trim();
}

std::size_t ResultCache::largest_result() const {
  const std::lock_guard lock(mutex_);
  return status_.capacity / 4;
}

ResultCache::Lookup ResultCache::find(const std::string& user, const std::string& key, bool may_wait,
                                      Cancellation& cancellation) {
  std::unique_lock lock(mutex_);
  for (;;) {
    if (Result result = hit(key)) return {std::move(result)};
    const auto running = runs_.find(key);
    if (running == runs_.end()) {
      ++status_.misses;
      return {nullptr, std::make_unique<Claim>(*this, user, key)};
    }
    if (!may_wait) break;
    const std::shared_ptr<const Run> run = running->second;
    lock.unlock();
    wait_until(mutex_, run_ended_, cancellation, kNever, [&] { return run->ended; });
    cancellation.check();
    lock.lock();
    if (run->refused) break;
    if (!run->result) continue;
    ++status_.hits;
    return {run->result};
  }
  ++status_.misses;
  return {};
}

ResultCache::Status ResultCache::status() {
  const std::lock_guard lock(mutex_);
  trim();
  status_.entries = entries_.size();
  return status_;
}

ResultCache::Result ResultCache::hit(const std::string& key) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return nullptr;
  Entry& entry = found->second;
  if (entry.expiry->first <= Clock::now()) {
    remove(&found->first);
    return nullptr;
  }
  std::list<Key>& by_use = entry.share->second.by_use;
  by_use.splice(by_use.end(), by_use, entry.use);
  ++status_.hits;
  return entry.result;
}

void ResultCache::add(const std::string& user, const std::string& key, Result result, Clock::duration lifetime) {
  const std::size_t bytes = result->bytes + key.size() + kEntryBytes;
  const auto share = shares_.try_emplace(user).first;
  auto& [stored_key, entry] = *entries_.emplace(key, Entry{std::move(result), bytes, share}).first;
  entry.use = share->second.by_use.insert(share->second.by_use.end(), &stored_key);
  entry.expiry = expiries_.emplace(Clock::now() + lifetime, &stored_key);
  share->second.bytes += bytes;
  status_.bytes += bytes;
  trim();
}

void ResultCache::remove(Key key) {
  const auto found = entries_.find(*key);
  const Entry& entry = found->second;
  Share& share = entry.share->second;
  share.by_use.erase(entry.use);
  share.bytes -= entry.bytes;
  if (share.by_use.empty()) shares_.erase(entry.share);
  expiries_.erase(entry.expiry);
  status_.bytes -= entry.bytes;
  entries_.erase(found);
}

// The user who holds the most gives way, so that one user cannot push out the results of all others.
void ResultCache::trim() {
  const Instant now = Clock::now();
  while (!expiries_.empty() && expiries_.begin()->first <= now) remove(expiries_.begin()->second);
  while (status_.bytes > status_.capacity) {
    const auto largest = std::max_element(shares_.begin(), shares_.end(), [](const auto& one, const auto& other) {
      return one.second.bytes < other.second.bytes;
    });
    remove(largest->second.by_use.front());
    ++status_.evictions;
  }
}

}  // namespace sluice
