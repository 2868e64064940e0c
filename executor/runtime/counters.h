#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <string>
#include <vector>

#include "planner/run_profile.h"

namespace sluice::execution {

inline constexpr std::uint64_t kNanosecondsPerSecond = 1'000'000'000;

using Clock = std::chrono::steady_clock;
using Counter = std::atomic<std::uint64_t>;

// A NodeProfile while it is being filled. Times are in nanoseconds.
struct NodeCounters {
  void count_batch(std::size_t size, std::size_t lanes);
  NodeProfile profile() const;

  std::atomic<bool> running;
  Counter loops, rows, batches, workers;
  Counter first_row_time, total_time, own_time, wait_time;
  Counter second, rows_in_second, rows_in_second_before;
  Counter memory, peak_memory, spilled_bytes;
  Counter queries, bytes, keys_sent;
  // These are written through the Run.
  std::vector<std::uint64_t> worker_rows;
  std::string strategy;
  std::string first_sql;
};

inline void add(Counter& counter, std::uint64_t amount) { counter.fetch_add(amount, std::memory_order_relaxed); }
// For a counter that only one thread writes at a time. It spares the bus lock, which small batches would feel.
inline void add_alone(Counter& counter, std::uint64_t amount) {
  counter.store(counter.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
}
void raise_to(Counter& counter, std::uint64_t value);
std::uint64_t read_clock(clockid_t clock);  // in nanoseconds
std::uint64_t nanoseconds_since(Clock::time_point start);

}  // namespace sluice::execution
