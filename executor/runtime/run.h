#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "executor/execution.h"
#include "executor/runtime/counters.h"

namespace sluice::execution {

// What all operators of one run of a plan share. Thread-safe.
class Run {
 public:
  Run(ExecutionRequest request, bool worth_threads);

  const ExecutionRequest& request() const { return request_; }
  std::size_t batch_rows() const { return batch_rows_; }
  // The most lanes that an operator may have.
  std::size_t degree() const { return request_.plan->serial ? 1 : source_degree_; }
  // The most queries that a scan is split into for the sake of speed. A serial plan still keeps its sources busy.
  std::size_t source_degree() const { return source_degree_; }
  bool uses_threads() const { return uses_threads_; }
  Cancellation& cancellation() { return own_cancellation_ ? *own_cancellation_ : request_.cancellation; }

  // Stops every thread of the run. The first failure stands, and is returned.
  std::exception_ptr fail(std::exception_ptr failure);

  // Throws Misestimate, unless rows have left the run.
  void give_up_plan(const RowsSeen& seen);
  // Called before the first rows leave. Throws if the plan has just been given up.
  void keep_plan();

  // These throw when the statement passes a limit.
  void count_result_rows(std::size_t rows);
  void count_source_bytes(std::uint64_t bytes);
  void start_counting_cpu() const;  // when a thread begins to work for the run
  void count_cpu() {
    if (cpu_.limit != 0) count_thread_cpu();
  }

  // Whether a query can go to the source ahead of need without displacing one that went earlier.
  bool reserve_early_query(const Source& source);

  NodeCounters& counters(std::uint32_t node) { return counters_[node]; }
  void record(std::string& field, std::string text);
  void add_worker_rows(NodeCounters& node, std::size_t lane, std::uint64_t rows);
  RunProfile profile() const;

 private:
  friend class QueryPermit;

  struct Quota {
    bool is_passed_by(std::uint64_t amount) { return limit != 0 && used.fetch_add(amount) + amount > limit; }
    std::uint64_t limit;  // 0 is none
    Counter used = 0;
  };

  void count_thread_cpu();

  ExecutionRequest request_;
  std::size_t batch_rows_;
  bool uses_threads_;
  std::size_t source_degree_;
  Quota result_rows_;
  Quota source_bytes_;
  Quota cpu_;  // in nanoseconds
  std::optional<Cancellation> own_cancellation_;
  std::vector<NodeCounters> counters_;
  std::atomic<std::size_t> permits_ = 0;
  mutable std::mutex mutex_;
  std::exception_ptr failure_;
  bool keeps_plan_ = false;
  std::optional<RowsSeen> given_up_for_;
  std::vector<const Source*> early_queries_;
};

// Counts a run among those that share the cores, for as long as it lives. A paused run has none.
class CoreClaim {
 public:
  CoreClaim() { ++claims_; }
  ~CoreClaim() { --claims_; }
  CoreClaim(const CoreClaim&) = delete;
  CoreClaim& operator=(const CoreClaim&) = delete;

  // The part of `workers` that is left to a run that starts now.
  static std::size_t fair_share(std::size_t workers) { return std::max<std::size_t>(workers / (claims_ + 1), 1); }

 private:
  static inline std::atomic<std::size_t> claims_ = 0;
};

// Held by whatever may yet send a source query. When the last one goes, the sources are told that no more will come.
class QueryPermit {
 public:
  explicit QueryPermit(Run& run) : run_(&run) { ++run.permits_; }
  ~QueryPermit() { release(); }
  QueryPermit(const QueryPermit&) = delete;
  QueryPermit& operator=(const QueryPermit&) = delete;

  void release();

 private:
  Run* run_;
};

// Tells the operators that a branch of the plan is no longer wanted.
void stop(Cancellation& cancellation);
bool is_stop(const SqlError& error);

}  // namespace sluice::execution
