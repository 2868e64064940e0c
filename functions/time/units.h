#pragma once

#include <initializer_list>
#include <string_view>

#include "core/time/words.h"
#include "core/type.h"

namespace sluice {

class UnitSet {
 public:
  constexpr UnitSet(std::initializer_list<TimeUnit> units) {
    for (const TimeUnit unit : units) bits_ |= 1U << static_cast<unsigned>(unit);
  }
  constexpr UnitSet operator|(UnitSet other) const {
    other.bits_ |= bits_;
    return other;
  }
  constexpr bool has(TimeUnit unit) const { return (bits_ >> static_cast<unsigned>(unit) & 1U) != 0; }

 private:
  unsigned bits_ = 0;
};

inline constexpr UnitSet kClockUnits = {TimeUnit::Microsecond, TimeUnit::Millisecond, TimeUnit::Second,
                                        TimeUnit::Minute, TimeUnit::Hour};
inline constexpr UnitSet kYearUnits = {TimeUnit::Year, TimeUnit::Decade, TimeUnit::Century, TimeUnit::Millennium};
inline constexpr UnitSet kIntervalUnits =
    kClockUnits | kYearUnits | UnitSet{TimeUnit::Day, TimeUnit::Month, TimeUnit::Quarter};

// The unit that date_trunc() or extract() is given for a value of `type`. Throws 22023 for an unknown word, and 0A000
// for a unit that is not among `supported`.
TimeUnit resolve_unit(std::string_view word, Type type, UnitSet supported);
TimeUnit resolve_field(std::string_view word, Type type, UnitSet supported);

}  // namespace sluice
