#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/cancellation.h"
#include "core/time/interval.h"
#include "core/time/time_zone.h"
#include "core/time/words.h"
#include "functions/kernel/vectorise.h"
#include "functions/time/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;

int64_t transaction_start(Scope& scope) { return scope.context.transaction_start; }
int64_t statement_start(Scope& scope) { return scope.context.statement_start; }
int64_t local_timestamp(Scope& scope) { return TimeZone::of(scope.context).to_local(transaction_start(scope)); }
int64_t local_date(Scope& scope) { return date_of(local_timestamp(scope)); }
int64_t local_time(Scope& scope) { return time_of(local_timestamp(scope)); }
int64_t zoned_time(Scope& scope) {
  return ZonedTime{local_time(scope), TimeZone::of(scope.context).offset_at(transaction_start(scope))}.packed();
}

std::string time_of_day(Scope& scope) {
  const int64_t now = current_timestamp();
  const TimeZone& zone = TimeZone::of(scope.context);
  const int64_t local = zone.to_local(now);
  const CivilDate date = civil_from_days(date_of(local));
  const ClockTime clock = clock_from_micros(time_of(local));
  return fmt::format("{:.3} {:.3} {:02} {:02}:{:02}:{:02}.{:06} {} {}", kDayNames[day_of_week(date_of(local))],
                     kMonthNames[date.month - 1], date.day, clock.hour, clock.minute, clock.second, clock.microsecond,
                     date.year, zone.at(now).abbreviation);
}

int64_t sleep_seconds(Scope& scope, double seconds) {
  using Seconds = std::chrono::duration<double>;
  constexpr Seconds kLongestWait(600);
  Cancellation never;
  Cancellation& cancellation = scope.context.cancellation != nullptr ? *scope.context.cancellation : never;
  const auto start = std::chrono::steady_clock::now();
  for (Seconds left(seconds); left.count() > 0; left = Seconds(seconds) - (std::chrono::steady_clock::now() - start)) {
    cancellation.wait_for(-1, 0, std::chrono::ceil<std::chrono::milliseconds>(std::min(left, kLongestWait)));
  }
  return 0;
}

int64_t sleep_for(Scope& scope, IntervalValue length) {
  return sleep_seconds(scope, static_cast<double>(interval_span(length)) / kMicrosPerSecond);
}

int64_t sleep_until(Scope& scope, int64_t instant) {
  return sleep_seconds(scope, (static_cast<double>(instant) - static_cast<double>(current_timestamp())) / 1e6);
}

constexpr Function kFunctions[] = {
    {"now", {}, TimestampTz, Stable, vectorise<transaction_start>, NeverFails},
    {"transaction_timestamp", {}, TimestampTz, Stable, vectorise<transaction_start>, NeverFails},
    {"statement_timestamp", {}, TimestampTz, Stable, vectorise<statement_start>, NeverFails},
    {"clock_timestamp", {}, TimestampTz, Volatile, vectorise<current_timestamp>, NeverFails},
    {"timeofday", {}, Text, Volatile, vectorise<time_of_day>, NeverFails},
    {"current_date", {}, Date, Stable, vectorise<local_date>, Internal | NeverFails},
    {"current_time", {}, TimeTz, Stable, vectorise<zoned_time>, Internal | NeverFails},
    {"localtime", {}, Time, Stable, vectorise<local_time>, Internal | NeverFails},
    {"localtimestamp", {}, Timestamp, Stable, vectorise<local_timestamp>, Internal | NeverFails},
    {"pg_sleep", {Float8}, Void, Volatile, vectorise<sleep_seconds>},
    {"pg_sleep_for", {Interval}, Void, Volatile, vectorise<sleep_for>},
    {"pg_sleep_until", {TimestampTz}, Void, Volatile, vectorise<sleep_until>},
};

}  // namespace

Family clock_family() { return {"The current time", kFunctions}; }

}  // namespace sluice
