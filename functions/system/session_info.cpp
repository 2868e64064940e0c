#include "functions/system/session_info.h"

namespace sluice {

SessionInfo& session_of(const EvalContext& context) {
  if (context.session == nullptr) throw unsupported("a session function outside a session");
  return *context.session;
}

}  // namespace sluice
