#pragma once

#include <chrono>

namespace sluice {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;

inline constexpr Instant kNever = Instant::max();

inline double in_milliseconds(Clock::duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

}  // namespace sluice
