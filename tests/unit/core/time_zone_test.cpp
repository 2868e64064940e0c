#include "core/time/time_zone.h"

#include <gtest/gtest.h>

#include <random>

#include "core/time/calendar.h"

namespace sluice {
namespace {

TEST(TimeZone, QuickOffsetsAreThoseOfTheDatabase) {
  std::mt19937_64 random(1);
  const std::int64_t first = days_from_civil({1850, 1, 1}) * kMicrosPerDay;
  const std::int64_t end = days_from_civil({2120, 1, 1}) * kMicrosPerDay;
  for (const std::string& name : TimeZone::names()) {
    const TimeZone& zone = *TimeZone::find_named(name);
    for (int round = 0; round < 1000; ++round) {
      const std::int64_t instant = std::uniform_int_distribution(first, end)(random);
      ASSERT_EQ(zone.offset_at(instant), zone.at(instant).seconds) << name << " at " << instant;
    }
  }
}

TEST(TimeZone, AnOffsetChangesAtItsMicrosecond) {
  const TimeZone& zone = *TimeZone::find_named("Europe/Berlin");
  const std::int64_t change = days_from_civil({2024, 3, 31}) * kMicrosPerDay + kMicrosPerHour;
  EXPECT_EQ(zone.offset_at(change - 1), 3600);
  EXPECT_EQ(zone.offset_at(change), 7200);
}

}  // namespace
}  // namespace sluice
