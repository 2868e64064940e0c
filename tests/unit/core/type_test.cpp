#include "core/type.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "core/error.h"

namespace sluice {
namespace {

Type wide_row(int length) {
  return record_of(std::vector<Field>(1000, {"f", {.id = TypeId::Varchar, .typmod = length_typmod(length)}}));
}

bool refuses_only_new_types_in_the_end() {
  const Type first = wide_row(1);
  try {
    for (int length = 2; length < 10'000; ++length) wide_row(length);
  } catch (const SqlError& error) {
    return error.state() == SqlState::ProgramLimitExceeded && wide_row(1) == first;
  }
  return false;
}

// In a process of its own, since the types stay.
TEST(RowTypeDeathTest, TheirMemoryIsBounded) {
  EXPECT_EXIT(std::_Exit(refuses_only_new_types_in_the_end() ? 0 : 1), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace sluice
