#pragma once

#include <cstdint>
#include <string_view>

#include "core/eval_context.h"
#include "core/time/calendar.h"
#include "core/value.h"

namespace sluice {

// The text input of each type. All throw PostgreSQL's errors.
std::int64_t parse_date(std::string_view text, const EvalContext& context);
std::int64_t parse_time(std::string_view text, const EvalContext& context);
ZonedTime parse_timetz(std::string_view text, const EvalContext& context);
std::int64_t parse_timestamp(std::string_view text, const EvalContext& context);
std::int64_t parse_timestamptz(std::string_view text, const EvalContext& context);
// The typmod says what a bare number counts. It is not applied to the result.
IntervalValue parse_interval(std::string_view text, std::int32_t typmod, const EvalContext& context);

}  // namespace sluice
