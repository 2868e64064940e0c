#include "core/time/calendar.h"

#include <chrono>

#include "core/error.h"

namespace sluice {

std::int64_t current_timestamp() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(since_1970).count() + kUnixEpochTimestamp;
}

std::int64_t checked_timestamp(std::int64_t timestamp) {
  if (!is_valid_timestamp(timestamp)) throw SqlError(SqlState::DatetimeOverflow, "timestamp out of range");
  return timestamp;
}

std::int64_t make_timestamp(std::int64_t date, std::int64_t time) {
  std::int64_t timestamp = 0;
  const bool overflows =
      __builtin_mul_overflow(date, kMicrosPerDay, &timestamp) || __builtin_add_overflow(timestamp, time, &timestamp);
  return checked_timestamp(overflows ? kTimeInfinity : timestamp);
}

std::int64_t round_to_precision(std::int64_t micros, int precision) {
  static constexpr std::int64_t kSteps[] = {1'000'000, 100'000, 10'000, 1000, 100, 10};
  if (precision < 0 || precision >= 6 || !is_finite_time(micros)) return micros;
  const std::int64_t step = kSteps[precision];
  if (__builtin_add_overflow(micros, micros < 0 ? -step / 2 : step / 2, &micros)) {
    throw SqlError(SqlState::DatetimeOverflow, "interval out of range");
  }
  return micros / step * step;
}

}  // namespace sluice
