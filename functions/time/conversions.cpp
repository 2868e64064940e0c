#include <cstdlib>
#include <optional>

#include "core/error.h"
#include "core/time/interval.h"
#include "core/time/output.h"
#include "core/time/zone_abbreviations.h"
#include "functions/kernel/prepared.h"
#include "functions/time/arithmetic.h"
#include "functions/time/families.h"

namespace sluice {
namespace {

using namespace types;
using enum CastContext;
using std::int64_t;

const TimeZone& session_zone(const Scope& scope) { return TimeZone::of(scope.context); }

int64_t rounded(Scope& scope, int64_t micros) { return round_to_precision(micros, scope.call.result_type.typmod); }
int64_t rounded_timetz(Scope& scope, ZonedTime value) {
  return ZonedTime{rounded(scope, value.time), value.offset}.packed();
}
IntervalValue interval_to_interval(Scope& scope, IntervalValue value) {
  return apply_interval_typmod(value, scope.call.result_type.typmod);
}

int64_t date_to_timestamptz(Scope& scope, int64_t date) {
  return to_timestamptz(date_to_timestamp(date), session_zone(scope));
}

IntervalValue time_to_interval(Scope& scope, int64_t time) { return interval_to_interval(scope, {time, 0, 0}); }
int64_t time_to_timetz(Scope& scope, int64_t time) {
  const TimeZone& zone = session_zone(scope);
  const int64_t today = date_of(zone.to_local(scope.context.transaction_start));
  return rounded_timetz(scope, {time, zone.offset_of_local(today * kMicrosPerDay + time)});
}

int64_t timetz_to_time(Scope& scope, int64_t packed) { return rounded(scope, ZonedTime::unpack(packed).time); }
int64_t timetz_to_timetz(Scope& scope, int64_t packed) { return rounded_timetz(scope, ZonedTime::unpack(packed)); }
int64_t interval_to_time(Scope& scope, IntervalValue value) { return rounded(scope, time_of(value.microseconds)); }

int64_t timestamp_to_date(int64_t timestamp) { return is_finite_time(timestamp) ? date_of(timestamp) : timestamp; }
std::optional<int64_t> timestamp_to_time(Scope& scope, int64_t timestamp) {
  if (!is_finite_time(timestamp)) return std::nullopt;
  return rounded(scope, time_of(timestamp));
}
int64_t timestamp_to_timestamptz(Scope& scope, int64_t local) {
  return rounded(scope, to_timestamptz(local, session_zone(scope)));
}

int64_t timestamptz_to_timestamp(Scope& scope, int64_t instant) {
  return rounded(scope, to_local_timestamp(instant, session_zone(scope)));
}
int64_t timestamptz_to_date(Scope& scope, int64_t instant) {
  return is_finite_time(instant) ? date_of(session_zone(scope).to_local(instant)) : instant;
}
std::optional<int64_t> timestamptz_to_time(Scope& scope, int64_t instant) {
  return timestamp_to_time(scope, is_finite_time(instant) ? session_zone(scope).to_local(instant) : instant);
}
std::optional<int64_t> timestamptz_to_timetz(Scope& scope, int64_t instant) {
  if (!is_finite_time(instant)) return std::nullopt;
  const TimeZone& zone = session_zone(scope);
  return rounded_timetz(scope, {time_of(zone.to_local(instant)), zone.offset_at(instant)});
}

// AT TIME ZONE.

int64_t timestamp_at(const ZoneReference& zone, int64_t local, const EvalContext& /*context*/) {
  return is_finite_time(local) ? shift_timestamp(local, -int64_t{zone.offset_of_local(local)}) : local;
}
int64_t timestamptz_at(const ZoneReference& zone, int64_t instant, const EvalContext& /*context*/) {
  return is_finite_time(instant) ? shift_timestamp(instant, zone.offset_at(instant)) : instant;
}
int64_t timetz_at(const ZoneReference& zone, int64_t packed, const EvalContext& context) {
  const ZonedTime value = ZonedTime::unpack(packed);
  const int offset = zone.offset_at(context.transaction_start);
  if (std::abs(offset) >= ZonedTime::kOffsetSpan / 2) {
    throw SqlError(SqlState::InvalidTimeZoneDisplacement, "time zone displacement out of range");
  }
  return ZonedTime{time_of(value.time + (offset - value.offset) * kMicrosPerSecond), offset}.packed();
}

template <auto Move>
Vector at_named_zone(const KernelCall& call) {
  return map_prepared(call, 0, ZoneReference::named, [&](const ZoneReference& zone, std::size_t row, Arena&) {
    return Move(zone, call.arguments[1].get<int64_t>(row), call.context);
  });
}

template <auto Move>
int64_t at_offset(Scope& scope, IntervalValue offset, int64_t value) {
  if (is_finite_time(value) && (offset.months != 0 || offset.days != 0)) {
    std::string text;
    append_interval(text, offset, scope.context.interval_style);
    throw SqlError(SqlState::InvalidParameterValue, "interval time zone {} must not include months or days",
                   quoted(text));
  }
  return Move(ZoneReference(static_cast<int>(offset.microseconds / kMicrosPerSecond)), value, scope.context);
}

constexpr Function kFunctions[] = {
    {"timezone", {Text, Timestamp}, TimestampTz, Immutable, at_named_zone<timestamp_at>},
    {"timezone", {Text, TimestampTz}, Timestamp, Immutable, at_named_zone<timestamptz_at>},
    {"timezone", {Text, TimeTz}, TimeTz, Stable, at_named_zone<timetz_at>},
    {"timezone", {Interval, Timestamp}, TimestampTz, Immutable, vectorise<at_offset<timestamp_at>>},
    {"timezone", {Interval, TimestampTz}, Timestamp, Immutable, vectorise<at_offset<timestamptz_at>>},
    {"timezone", {Interval, TimeTz}, TimeTz, Immutable, vectorise<at_offset<timetz_at>>},
};

constexpr Cast kCasts[] = {
    {Date, Timestamp, Implicit, Immutable, vectorise<date_to_timestamp>},
    {Date, TimestampTz, Implicit, Stable, vectorise<date_to_timestamptz>},
    {Time, Time, Implicit, Immutable, vectorise<rounded>},
    {Time, Interval, Implicit, Immutable, vectorise<time_to_interval>},
    {Time, TimeTz, Implicit, Stable, vectorise<time_to_timetz>},
    {TimeTz, Time, Assignment, Immutable, vectorise<timetz_to_time>},
    {TimeTz, TimeTz, Implicit, Immutable, vectorise<timetz_to_timetz>},
    {Timestamp, Date, Assignment, Immutable, vectorise<timestamp_to_date>},
    {Timestamp, Time, Assignment, Immutable, vectorise<timestamp_to_time>},
    {Timestamp, Timestamp, Implicit, Immutable, vectorise<rounded>},
    {Timestamp, TimestampTz, Implicit, Stable, vectorise<timestamp_to_timestamptz>},
    {TimestampTz, Date, Assignment, Stable, vectorise<timestamptz_to_date>},
    {TimestampTz, Time, Assignment, Stable, vectorise<timestamptz_to_time>},
    {TimestampTz, TimeTz, Assignment, Stable, vectorise<timestamptz_to_timetz>},
    {TimestampTz, Timestamp, Assignment, Stable, vectorise<timestamptz_to_timestamp>},
    {TimestampTz, TimestampTz, Implicit, Immutable, vectorise<rounded>},
    {Interval, Time, Assignment, Immutable, vectorise<interval_to_time>},
    {Interval, Interval, Implicit, Immutable, vectorise<interval_to_interval>},
};

}  // namespace

Family time_conversion_family() { return {"Time zones", kFunctions, kCasts}; }

}  // namespace sluice
