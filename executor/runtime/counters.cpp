#include "executor/runtime/counters.h"

namespace sluice::execution {
namespace {

std::uint64_t present_second() { return read_clock(CLOCK_MONOTONIC_COARSE) / kNanosecondsPerSecond; }

double milliseconds(const Counter& nanoseconds) { return static_cast<double>(nanoseconds.load()) / 1e6; }

std::uint64_t rows_in_last_second(const NodeCounters& node) {
  const std::uint64_t now = present_second();
  if (node.second == now) return node.rows_in_second_before;
  return node.second + 1 == now ? node.rows_in_second.load() : 0;
}

}  // namespace

std::uint64_t read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kNanosecondsPerSecond + time.tv_nsec;
}

void raise_to(Counter& counter, std::uint64_t value) {
  std::uint64_t seen = counter.load(std::memory_order_relaxed);
  while (seen < value && !counter.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
}

std::uint64_t nanoseconds_since(Clock::time_point start) {
  return std::chrono::duration_cast<std::chrono::nanoseconds>(Clock::now() - start).count();
}

void NodeCounters::count_batch(std::size_t size, std::size_t lanes) {
  const auto count = [lanes](Counter& counter, std::uint64_t amount) {
    lanes == 1 ? add_alone(counter, amount) : add(counter, amount);
  };
  count(rows, size);
  count(batches, 1);
  const std::uint64_t now = present_second();
  if (std::uint64_t then = second; then != now && second.compare_exchange_strong(then, now)) {
    const std::uint64_t counted = rows_in_second.exchange(0);
    rows_in_second_before = then + 1 == now ? counted : 0;
  }
  count(rows_in_second, size);
}

NodeProfile NodeCounters::profile() const {
  return {.loops = loops,
          .rows = rows,
          .batches = batches,
          .workers = static_cast<std::uint32_t>(workers),
          .first_row_ms = milliseconds(first_row_time),
          .total_ms = milliseconds(total_time),
          .own_ms = milliseconds(own_time),
          .wait_ms = milliseconds(wait_time),
          .peak_memory = peak_memory,
          .spilled_bytes = spilled_bytes,
          .strategy = strategy,
          .queries = queries,
          .bytes = bytes,
          .keys_sent = keys_sent,
          .first_sql = first_sql,
          .worker_rows = worker_rows,
          .running = running,
          .rows_in_last_second = rows_in_last_second(*this),
          .memory = memory};
}

}  // namespace sluice::execution
