#include <algorithm>
#include <array>

#include "core/error.h"
#include "functions/kernel/vectorise.h"
#include "functions/time/arithmetic.h"
#include "functions/time/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;

int64_t date_plus_days(int64_t date, int64_t days) {
  if (!is_finite_time(date)) return date;
  if (!is_valid_date(date + days)) throw SqlError(SqlState::DatetimeOverflow, "date out of range");
  return date + days;
}
int64_t date_minus_days(int64_t date, int64_t days) { return date_plus_days(date, -days); }

void require_finite(int64_t left, int64_t right, std::string_view values) {
  if (is_finite_time(left) && is_finite_time(right)) return;
  throw SqlError(SqlState::DatetimeOverflow, "cannot subtract infinite {}", values);
}

int64_t date_minus_date(int64_t left, int64_t right) {
  require_finite(left, right, "dates");
  return left - right;
}

IntervalValue timestamp_minus_timestamp(int64_t left, int64_t right) {
  require_finite(left, right, "timestamps");
  return justify_hours(make_interval(static_cast<__int128>(left) - right, 0, 0));
}

IntervalValue time_minus_time(int64_t left, int64_t right) { return {left - right, 0, 0}; }

int64_t timestamp_plus(Scope& /*scope*/, int64_t timestamp, IntervalValue interval) {
  return add_to_timestamp(timestamp, interval, TimeZone::utc());
}
int64_t timestamptz_plus(Scope& scope, int64_t instant, IntervalValue interval) {
  return add_to_timestamp(instant, interval, TimeZone::of(scope.context));
}
int64_t date_plus(Scope& scope, int64_t date, IntervalValue interval) {
  return timestamp_plus(scope, date_to_timestamp(date), interval);
}
int64_t time_plus(Scope& /*scope*/, int64_t time, IntervalValue interval) { return add_to_time(time, interval); }
int64_t timetz_plus(Scope& /*scope*/, int64_t packed, IntervalValue interval) {
  const ZonedTime value = ZonedTime::unpack(packed);
  return ZonedTime{add_to_time(value.time, interval), value.offset}.packed();
}

using Plus = int64_t (*)(Scope&, int64_t, IntervalValue);

template <Plus Add>
int64_t minus(Scope& scope, int64_t value, IntervalValue interval) {
  return Add(scope, value, negate_interval(interval));
}

int64_t date_plus_time(int64_t date, int64_t time) {
  return add_to_timestamp(date_to_timestamp(date), {time, 0, 0}, TimeZone::utc());
}
int64_t date_plus_timetz(int64_t date, int64_t packed) {
  const ZonedTime value = ZonedTime::unpack(packed);
  return date_plus_time(date, value.time - value.offset * kMicrosPerSecond);
}
int64_t date_plus_local_time(Scope& scope, int64_t date, int64_t time) {
  return to_timestamptz(date_plus_time(date, time), TimeZone::of(scope.context));
}

template <auto RowFunction>
Vector commuted(const KernelCall& call) {
  const std::array arguments = {call.arguments[1], call.arguments[0]};
  return vectorise<RowFunction>({arguments, call.rows, call.result_type, call.context});
}

// Subtracts field by field, borrowing the length of the earlier value's month.
IntervalValue age_in(const TimeZone& zone, int64_t end, int64_t start) {
  if (end < start) return negate_interval(age_in(zone, start, end));
  const int64_t later = zone.to_local(checked_timestamp(end));
  const int64_t earlier = zone.to_local(checked_timestamp(start));
  const CivilDate to = civil_from_days(date_of(later));
  const CivilDate from = civil_from_days(date_of(earlier));
  const int64_t time = time_of(later) - time_of(earlier);
  const int64_t days = to.day - from.day + date_of(time);
  const int month_length = days_in_month(from.year, from.month);
  const int64_t borrowed = std::min<int64_t>(floor_div(days, month_length), 0);
  return make_interval(time_of(time), days - borrowed * month_length,
                       (to.year - from.year) * kMonthsPerYear + to.month - from.month + borrowed);
}

int64_t last_midnight(const EvalContext& context) {
  return date_of(TimeZone::of(context).to_local(context.transaction_start)) * kMicrosPerDay;
}

IntervalValue timestamp_age(int64_t end, int64_t start) { return age_in(TimeZone::utc(), end, start); }
IntervalValue timestamptz_age(Scope& scope, int64_t end, int64_t start) {
  return age_in(TimeZone::of(scope.context), end, start);
}
IntervalValue timestamp_age_today(Scope& scope, int64_t start) {
  return timestamp_age(last_midnight(scope.context), start);
}
IntervalValue timestamptz_age_today(Scope& scope, int64_t start) {
  return timestamptz_age(scope, TimeZone::of(scope.context).to_instant(last_midnight(scope.context)), start);
}

bool time_is_finite(int64_t value) { return is_finite_time(value); }
bool interval_is_finite(IntervalValue /*value*/) { return true; }

constexpr Function kFunctions[] = {
    {"+", {Date, Int4}, Date, Immutable, vectorise<date_plus_days>},
    {"+", {Int4, Date}, Date, Immutable, commuted<date_plus_days>},
    {"-", {Date, Int4}, Date, Immutable, vectorise<date_minus_days>},
    {"-", {Date, Date}, Int4, Immutable, vectorise<date_minus_date>},
    {"+", {Date, Interval}, Timestamp, Immutable, vectorise<date_plus>},
    {"+", {Interval, Date}, Timestamp, Immutable, commuted<date_plus>},
    {"-", {Date, Interval}, Timestamp, Immutable, vectorise<minus<date_plus>>},
    {"+", {Date, Time}, Timestamp, Immutable, vectorise<date_plus_time>},
    {"+", {Time, Date}, Timestamp, Immutable, commuted<date_plus_time>},
    {"+", {Date, TimeTz}, TimestampTz, Immutable, vectorise<date_plus_timetz>},
    {"+", {TimeTz, Date}, TimestampTz, Immutable, commuted<date_plus_timetz>},
    {"+", {Time, Interval}, Time, Immutable, vectorise<time_plus>, NeverFails},
    {"+", {Interval, Time}, Time, Immutable, commuted<time_plus>, NeverFails},
    {"-", {Time, Interval}, Time, Immutable, vectorise<minus<time_plus>>},
    {"-", {Time, Time}, Interval, Immutable, vectorise<time_minus_time>, NeverFails},
    {"+", {TimeTz, Interval}, TimeTz, Immutable, vectorise<timetz_plus>, NeverFails},
    {"+", {Interval, TimeTz}, TimeTz, Immutable, commuted<timetz_plus>, NeverFails},
    {"-", {TimeTz, Interval}, TimeTz, Immutable, vectorise<minus<timetz_plus>>},
    {"+", {Timestamp, Interval}, Timestamp, Immutable, vectorise<timestamp_plus>},
    {"+", {Interval, Timestamp}, Timestamp, Immutable, commuted<timestamp_plus>},
    {"-", {Timestamp, Interval}, Timestamp, Immutable, vectorise<minus<timestamp_plus>>},
    {"-", {Timestamp, Timestamp}, Interval, Immutable, vectorise<timestamp_minus_timestamp>},
    {"+", {TimestampTz, Interval}, TimestampTz, Stable, vectorise<timestamptz_plus>},
    {"+", {Interval, TimestampTz}, TimestampTz, Stable, commuted<timestamptz_plus>},
    {"-", {TimestampTz, Interval}, TimestampTz, Stable, vectorise<minus<timestamptz_plus>>},
    {"-", {TimestampTz, TimestampTz}, Interval, Immutable, vectorise<timestamp_minus_timestamp>},
    {"+", {Interval, Interval}, Interval, Immutable, vectorise<add_intervals>},
    {"-", {Interval, Interval}, Interval, Immutable, vectorise<subtract_intervals>},
    {"-", {Interval}, Interval, Immutable, vectorise<negate_interval>},
    {"*", {Interval, Float8}, Interval, Immutable, vectorise<multiply_interval>},
    {"*", {Float8, Interval}, Interval, Immutable, commuted<multiply_interval>},
    {"/", {Interval, Float8}, Interval, Immutable, vectorise<divide_interval>},
    {"timestamp", {Date, Time}, Timestamp, Immutable, vectorise<date_plus_time>},
    {"timestamptz", {Date, Time}, TimestampTz, Stable, vectorise<date_plus_local_time>},
    {"timestamptz", {Date, TimeTz}, TimestampTz, Immutable, vectorise<date_plus_timetz>},
    {"justify_hours", {Interval}, Interval, Immutable, vectorise<justify_hours>},
    {"justify_days", {Interval}, Interval, Immutable, vectorise<justify_days>},
    {"justify_interval", {Interval}, Interval, Immutable, vectorise<justify_interval>},
    {"age", {Timestamp, Timestamp}, Interval, Immutable, vectorise<timestamp_age>},
    {"age", {TimestampTz, TimestampTz}, Interval, Stable, vectorise<timestamptz_age>},
    {"age", {Timestamp}, Interval, Stable, vectorise<timestamp_age_today>},
    {"age", {TimestampTz}, Interval, Stable, vectorise<timestamptz_age_today>},
    {"isfinite", {Date}, Bool, Immutable, vectorise<time_is_finite>, NeverFails},
    {"isfinite", {Timestamp}, Bool, Immutable, vectorise<time_is_finite>, NeverFails},
    {"isfinite", {TimestampTz}, Bool, Immutable, vectorise<time_is_finite>, NeverFails},
    {"isfinite", {Interval}, Bool, Immutable, vectorise<interval_is_finite>, NeverFails},
};

}  // namespace

Family time_operator_family() { return {"Date and time arithmetic", kFunctions}; }

}  // namespace sluice
