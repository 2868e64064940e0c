
#include <cmath>

#include "core/error.h"
#include "functions/kernel/vectorise.h"
#include "functions/numbers/families.h"
#include "functions/numbers/random_generator.h"
#include "functions/system/session_info.h"

namespace sluice {
namespace {

using namespace types;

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

Family random_family() { return {"Random values", kFunctions}; }

}  // namespace sluice
