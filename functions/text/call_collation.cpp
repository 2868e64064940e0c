#include "functions/text/call_collation.h"

#include "core/collation.h"
#include "core/error.h"

namespace sluice {

Collation collation_of(const KernelCall& call) {
  for (const Vector& argument : call.arguments) {
    if (argument.type().collation != Collation::Default) return argument.type().collation;
  }
  return Collation::Default;
}

void require_deterministic(const KernelCall& call, std::string_view operation) {
  if (is_deterministic(collation_of(call))) return;
  throw SqlError(SqlState::FeatureNotSupported, "nondeterministic collations are not supported for {}", operation);
}

}  // namespace sluice
