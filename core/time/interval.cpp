#include "core/time/interval.h"

namespace sluice {

IntervalField last_interval_field(std::int32_t typmod) {
  for (const IntervalField field : {kIntervalSecond, kIntervalMinute, kIntervalHour, kIntervalDay, kIntervalMonth}) {
    if ((interval_fields(typmod) & field) != 0) return field;
  }
  return kIntervalYear;
}

IntervalValue apply_interval_typmod(IntervalValue value, std::int32_t typmod) {
  if (typmod < 0) return value;
  const auto [micros, days, months] = value;
  switch (last_interval_field(typmod)) {
    case kIntervalYear: return {0, 0, months / kMonthsPerYear * kMonthsPerYear};
    case kIntervalMonth: return {0, 0, months};
    case kIntervalDay: return {0, days, months};
    case kIntervalHour: return {micros / kMicrosPerHour * kMicrosPerHour, days, months};
    case kIntervalMinute: return {micros / kMicrosPerMinute * kMicrosPerMinute, days, months};
    default: return {round_to_precision(micros, interval_precision(typmod)), days, months};
  }
}

}  // namespace sluice
