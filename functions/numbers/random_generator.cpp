#include "functions/numbers/random_generator.h"

#include <openssl/rand.h>

#include <bit>

#include "core/error.h"

namespace sluice {
namespace {

std::uint64_t split_mix(std::uint64_t& state) {
  std::uint64_t value = state += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111eb;
  return value ^ (value >> 31U);
}

}  // namespace

void fill_unpredictably(void* bytes, int count) {
  if (RAND_bytes(static_cast<unsigned char*>(bytes), count) != 1) {
    throw SqlError(SqlState::InternalError, "could not generate random values");
  }
}

void RandomGenerator::seed(double fraction) {
  auto state = static_cast<std::uint64_t>(static_cast<std::int64_t>((0x1p52 - 1) * fraction));
  const std::lock_guard lock(mutex_);
  first_ = split_mix(state);
  second_ = split_mix(state);
}

void RandomGenerator::fill(std::span<double> values) {
  const std::lock_guard lock(mutex_);
  while (first_ == 0 && second_ == 0) {
    fill_unpredictably(&first_, sizeof first_);
    fill_unpredictably(&second_, sizeof second_);
  }
  for (double& value : values) {
    value = static_cast<double>(std::rotl(first_ * 5, 7) * 9 >> 12U) * 0x1p-52;
    const std::uint64_t mixed = first_ ^ second_;
    first_ = std::rotl(first_, 24) ^ mixed ^ (mixed << 16U);
    second_ = std::rotl(mixed, 37);
  }
}

}  // namespace sluice
