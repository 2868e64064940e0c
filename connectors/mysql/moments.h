#pragma once

#include <cstdint>
#include <optional>

#include "core/error.h"
#include "core/time/calendar.h"
#include "core/value.h"

namespace sluice {

// A date or a timestamp from the fields in which MySQL gives it. Nullopt for the zero date; throws for one that is
// invalid in another way.
inline std::optional<Datum> mysql_moment(CivilDate date, std::int64_t micros, Type type) {
  if (date.year == 0 || !is_valid_civil(date)) {
    if (date.year == 0 && date.month == 0 && date.day == 0 && micros == 0) return std::nullopt;
    throw SqlError(SqlState::DatetimeOverflow, "date/time field value out of range: \"{:04}-{:02}-{:02}\"", date.year,
                   date.month, date.day);
  }
  const std::int64_t days = days_from_civil(date);
  return Datum::of(type.is(TypeId::Date) ? days : days * kMicrosPerDay + micros);
}

}  // namespace sluice
