#pragma once

#include <cstdint>
#include <mutex>
#include <span>

namespace sluice {

void fill_unpredictably(void* bytes, int count);

// The sequence of random(): xoroshiro128**, which after setseed() gives the numbers that PostgreSQL does. Thread-safe.
class RandomGenerator {
 public:
  void seed(double fraction);           // from -1 to 1
  void fill(std::span<double> values);  // from 0 to below 1

 private:
  std::mutex mutex_;
  std::uint64_t first_ = 0;  // both are zero until it is seeded
  std::uint64_t second_ = 0;
};

}  // namespace sluice
