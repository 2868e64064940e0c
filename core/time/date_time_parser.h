#pragma once

#include <cstdint>
#include <optional>

#include "core/eval_context.h"
#include "core/time/tokens.h"
#include "core/time/zone_abbreviations.h"

namespace sluice {

// What the text of a date or a time says.
struct DateTimeParts {
  std::optional<std::int64_t> date;  // not yet checked against any type's range; may be an infinity
  std::int64_t time = 0;
  std::optional<ZoneReference> zone;
};

// These two read every spelling that PostgreSQL does. The first always gives a date.
DateTimeParts parse_date_and_time(const TimeInput& input, const EvalContext& context);
DateTimeParts parse_time_of_day(const TimeInput& input, const EvalContext& context);

}  // namespace sluice
