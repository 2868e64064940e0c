#pragma once

#include <cstdint>
#include <string>

#include "core/eval_context.h"
#include "core/time/calendar.h"
#include "core/value.h"

namespace sluice {

// The text output of each type, in the context's styles and zone.
void append_date(std::string& out, std::int64_t date, const EvalContext& context);
void append_time(std::string& out, std::int64_t time);
void append_timestamp(std::string& out, std::int64_t timestamp, const EvalContext& context);
void append_timestamptz(std::string& out, std::int64_t instant, const EvalContext& context);
void append_interval(std::string& out, IntervalValue interval, IntervalStyle style);

// +09, -03:30 or +00:19:32.
void append_zone_offset(std::string& out, int seconds_east);
// A point and the digits without trailing zeros; nothing for 0.
void append_second_fraction(std::string& out, int microseconds);

}  // namespace sluice
