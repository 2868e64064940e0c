#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "connectors/federation.h"
#include "connectors/system/system_tables.h"
#include "executor/admission.h"
#include "gateway/activity.h"
#include "gateway/diagnostics/command_history.h"
#include "gateway/log/command_log.h"
#include "gateway/setup.h"
#include "planner/plan_cache.h"

namespace sluice {

class Definitions;
class LoginGate;
class MaterializedViews;
class ResultCache;

// What all sessions share. Thread-safe.
class Gateway {
 public:
  explicit Gateway(Config config);
  ~Gateway();

  // Nothing changes if it throws. The listening address, the state folder and the memory limit stay as they were.
  void reconfigure(Config config);
  // Takes up a setup whose configuration has the stored definitions in it already.
  void install(std::shared_ptr<const Setup> setup, bool reread_sources);
  std::shared_ptr<const Setup> setup() const;
  std::uint64_t generation() const { return generation_; }  // changes with the setup

  void start_draining() { draining_ = true; }
  bool draining() const { return draining_; }

  std::int64_t started() const { return started_; }  // timestamptz
  std::int64_t next_transaction_id() { return next_transaction_id_++; }
  const std::shared_ptr<MemoryAccount>& memory() const { return memory_; }
  Admission& admission() { return admission_; }
  CommandLog& log() { return log_; }
  CommandHistory& history() { return history_; }
  Federation& federation() { return federation_; }
  SystemTables& system_tables() { return system_tables_; }
  PlanCache& plan_cache() { return plan_cache_; }
  std::size_t plan_cache_bytes() const { return plan_cache_bytes_; }  // its capacity
  Definitions& definitions() { return *definitions_; }
  ResultCache& result_cache() { return *result_cache_; }
  MaterializedViews& materialized_views() { return *materialized_views_; }
  LoginGate& login_gate() { return *login_gate_; }
  Activities& activities() { return activities_; }

 private:
  void apply(const Setup& setup);

  std::unique_ptr<Definitions> definitions_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Setup> setup_;
  std::atomic<std::uint64_t> generation_ = 1;
  std::atomic<bool> draining_ = false;
  std::int64_t started_;
  std::atomic<std::int64_t> next_transaction_id_ = 3;
  std::shared_ptr<MemoryAccount> memory_;
  Admission admission_{memory_};
  CommandLog log_;
  CommandHistory history_;
  SystemTables system_tables_;
  Federation federation_;
  PlanCache plan_cache_;
  std::atomic<std::size_t> plan_cache_bytes_ = 0;
  std::unique_ptr<LoginGate> login_gate_;
  Activities activities_;
  std::unique_ptr<ResultCache> result_cache_;
  std::unique_ptr<MaterializedViews> materialized_views_;  // last, since its threads use all the rest
};

}  // namespace sluice
