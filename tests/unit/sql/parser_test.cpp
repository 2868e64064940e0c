#include "sql/parser.h"

#include <gtest/gtest.h>
#include <pthread.h>

#include <thread>

#include "core/error.h"

namespace sluice {
namespace {

TEST(Parser, LeavesPthreadKeysHoweverManyThreadsComeAndGo) {
  for (int count = 0; count < 1100; ++count) {
    std::thread([] {
      EXPECT_EQ(parse_sql("SELECT 1; SELECT 2").size(), 2U);
      EXPECT_THROW(parse_sql("SELECT FROM FROM"), SqlError);
    }).join();
  }
  pthread_key_t key = 0;
  EXPECT_EQ(pthread_key_create(&key, nullptr), 0);
}

}  // namespace
}  // namespace sluice
