#pragma once

#include <cstdint>

#include "core/time/calendar.h"
#include "core/value.h"

namespace sluice {

// The fields that an interval's typmod allows, as the grammar's mask has them.
enum IntervalField : int {
  kIntervalMonth = 1 << 1,
  kIntervalYear = 1 << 2,
  kIntervalDay = 1 << 3,
  kIntervalHour = 1 << 10,
  kIntervalMinute = 1 << 11,
  kIntervalSecond = 1 << 12,
  kIntervalAllFields = 0x7fff,
};
inline constexpr int kIntervalFullPrecision = 0xffff;

constexpr int interval_fields(std::int32_t typmod) { return typmod < 0 ? kIntervalAllFields : typmod >> 16; }
constexpr int interval_precision(std::int32_t typmod) { return typmod < 0 ? kIntervalFullPrecision : typmod & 0xffff; }

// The finest field that the typmod allows.
IntervalField last_interval_field(std::int32_t typmod);
IntervalValue apply_interval_typmod(IntervalValue value, std::int32_t typmod);

// In microseconds, with months of 30 days and days of 24 hours: what intervals are compared by.
constexpr __int128 interval_span(IntervalValue value) {
  return static_cast<__int128>(std::int64_t{value.months} * kDaysPerMonth + value.days) * kMicrosPerDay +
         value.microseconds;
}

}  // namespace sluice
