#pragma once

#include <chrono>

namespace sluice {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;

inline constexpr Instant kNever = Instant::max();

inline double in_milliseconds(Clock::duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

inline double in_seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

// Adds the time that it lives to a total.
class ScopedTimer {
 public:
  explicit ScopedTimer(Clock::duration& total) : total_(total) {}
  ~ScopedTimer() { total_ += Clock::now() - began_; }
  ScopedTimer(const ScopedTimer&) = delete;
  ScopedTimer& operator=(const ScopedTimer&) = delete;

 private:
  Clock::duration& total_;
  Instant began_ = Clock::now();
};

}  // namespace sluice
