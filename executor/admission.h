#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/cancellation.h"
#include "core/memory.h"
#include "core/settings.h"
#include "planner/physical_plan.h"

namespace sluice {

// A row of sys.grants.
struct GrantStatus {
  std::int64_t session = 0;
  std::uint64_t request = 0;
  std::string user;
  bool waiting = false;
  std::size_t bytes = 0;  // granted, or waited for
  std::size_t used_bytes = 0;
  std::chrono::steady_clock::time_point since;
};

struct GrantRequest {
  const PhysicalPlan& plan;
  const Settings& settings;
  std::int64_t session;
  std::uint64_t request;
  std::string_view user;  // outlives the grant
  // False when the session holds a grant or a source's connection already, which those ahead of it may be waiting for.
  // It then starts with what a short statement has.
  bool may_wait = true;
};

class MemoryGrant;

// Shares the process's memory among statements. Thread-safe, and outlives its grants.
class Admission {
 public:
  explicit Admission(std::shared_ptr<MemoryAccount> process);

  std::vector<GrantStatus> status() const;

 private:
  friend class MemoryGrant;

  bool is_next(const MemoryGrant& grant) const;

  std::shared_ptr<MemoryAccount> process_;
  std::size_t pool_;       // for grants; the rest is for short statements, cursors and temporary tables
  std::size_t allowance_;  // what any statement may use without asking
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t granted_ = 0;
  std::list<MemoryGrant*> holders_;
  std::list<MemoryGrant*> waiters_;
};

// The memory that a statement's operators may fill before they spill. Unless pdqpriority fixes it, it starts at the
// plan's estimate, and grows while the pool has room and nobody waits.
class MemoryGrant {
 public:
  // Waits its turn, unless the statement is short. Throws when cancelled, and 53000 after admission_timeout.
  MemoryGrant(Admission& admission, const GrantRequest& request, Cancellation& cancellation);
  ~MemoryGrant();
  MemoryGrant(const MemoryGrant&) = delete;
  MemoryGrant& operator=(const MemoryGrant&) = delete;

  // The statement's own, with query_max_memory as its limit.
  const std::shared_ptr<MemoryAccount>& account() const { return account_; }
  std::size_t bytes() const { return bytes_; }
  std::size_t ceiling() const { return ceiling_; }
  // Whether it has, or could be given, this many bytes.
  bool extend_to(std::size_t bytes);

 private:
  friend class Admission;

  void wait_for(std::size_t bytes, std::chrono::milliseconds timeout, Cancellation& cancellation);
  void take(std::size_t bytes);

  Admission& admission_;
  std::int64_t session_;
  std::uint64_t request_;
  std::string_view user_;
  std::shared_ptr<MemoryAccount> account_;
  std::size_t ceiling_ = 0;
  std::atomic<std::size_t> bytes_ = 0;
  std::size_t taken_ = 0;  // from the pool
  std::chrono::steady_clock::time_point since_;
};

}  // namespace sluice
