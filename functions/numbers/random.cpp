#include <openssl/rand.h>

#include <bit>
#include <cmath>

#include "core/error.h"
#include "functions/numbers/families.h"
#include "functions/numbers/random_generator.h"
#include "functions/system/session_info.h"
#include "functions/vectorise.h"

namespace sluice {
namespace {

using namespace types;

void fill_unpredictably(void* bytes, int count) {
  if (RAND_bytes(static_cast<unsigned char*>(bytes), count) != 1) {
    throw SqlError(SqlState::InternalError, "could not generate random values");
  }
}

std::uint64_t split_mix(std::uint64_t& state) {
  std::uint64_t value = state += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111eb;
  return value ^ (value >> 31U);
}

RandomGenerator& generator_of(const EvalContext& context) {
  static RandomGenerator without_session;
  return context.session != nullptr ? context.session->random_generator() : without_session;
}

Datum set_seed(Scope& scope, double fraction) {
  if (std::isnan(fraction) || std::abs(fraction) > 1) {
    throw SqlError(SqlState::InvalidParameterValue, "setseed parameter {:g} is out of allowed range [-1,1]", fraction);
  }
  generator_of(scope.context).seed(fraction);
  return {};
}

Vector random_fractions(const KernelCall& call) {
  Vector result(call.result_type, call.rows);
  generator_of(call.context).fill({result.values<double>(), call.rows});
  return result;
}

std::string_view random_uuid(Scope& scope) {
  constexpr int kBytes = 16;
  char* bytes = scope.arena.allocate(kBytes);
  fill_unpredictably(bytes, kBytes);
  bytes[6] = static_cast<char>((bytes[6] & 0x0f) | 0x40);  // version 4
  bytes[8] = static_cast<char>((bytes[8] & 0x3f) | 0x80);  // the variant of RFC 4122
  return {bytes, kBytes};
}

constexpr Function kFunctions[] = {
    {"random", {}, Float8, Volatile, random_fractions},
    {"setseed", {Float8}, Void, Volatile, vectorise<set_seed>},
    {"gen_random_uuid", {}, Uuid, Volatile, vectorise<random_uuid>},
};

}  // namespace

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

Family random_family() { return {"Random values", kFunctions}; }

}  // namespace sluice
