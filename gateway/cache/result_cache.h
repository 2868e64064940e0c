#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/cancellation.h"
#include "core/vector.h"
#include "gateway/clock.h"

namespace sluice {

struct PhysicalPlan;

// All rows of one run of a query.
struct CachedResult {
  std::shared_ptr<const PhysicalPlan> plan;
  std::vector<Batch> batches;
  std::uint64_t rows = 0;
  std::size_t bytes = 0;
};

// The results that queries have asked to be kept, within a limit on memory. Thread-safe.
class ResultCache {
  struct Run;

 public:
  using Result = std::shared_ptr<const CachedResult>;

  // The duty to run a query for all who ask for it meanwhile. Destroying it hands the duty to one of them.
  class Claim {
   public:
    Claim(ResultCache& cache, std::string user, std::string key);
    ~Claim();
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

    void keep(Result result, Clock::duration lifetime);
    void refuse();  // there will be no result to share, so each of the others runs the query itself

   private:
    void end(Result result, bool refused);

    ResultCache& cache_;
    std::string user_;
    std::string key_;
    bool ended_ = false;
  };

  // With neither, the caller runs the query for itself alone.
  struct Lookup {
    Result result = nullptr;
    std::unique_ptr<Claim> claim = nullptr;
  };

  void set_capacity(std::size_t bytes);
  std::size_t largest_result() const;

  // `key` tells users apart. With `may_wait`, waits for a run of the same key. Throws when cancelled.
  Lookup find(const std::string& user, const std::string& key, bool may_wait, Cancellation& cancellation);

  struct Status {
    std::size_t entries = 0;
    std::size_t bytes = 0;
    std::size_t capacity = 0;
    std::uint64_t hits = 0;  // with those who waited for another's run
    std::uint64_t misses = 0;
    std::uint64_t evictions = 0;  // before their time
  };
  Status status();

 private:
  using Key = const std::string*;  // into entries_

  struct Share {
    std::list<Key> by_use;  // least recent first
    std::size_t bytes = 0;
  };
  struct Entry {
    Result result;
    std::size_t bytes;
    std::map<std::string, Share>::iterator share;
    std::list<Key>::iterator use = {};
    std::multimap<Instant, Key>::iterator expiry = {};
  };

  Result hit(const std::string& key);
  void add(const std::string& user, const std::string& key, Result result, Clock::duration lifetime);
  void remove(Key key);
  void trim();

  mutable std::mutex mutex_;
  std::condition_variable run_ended_;
  std::unordered_map<std::string, Entry> entries_;
  std::map<std::string, Share> shares_;  // by user
  std::multimap<Instant, Key> expiries_;
  std::unordered_map<std::string, std::shared_ptr<Run>> runs_;
  Status status_;
};

}  // namespace sluice
