#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "gateway/session/session.h"

namespace sluice {

// A session that the gateway opens for work of its own, with a role's rights and settings. It has no client, and shows
// in the log and the views as any other.
class InternalSession {
 public:
  // `role` need not be able to log in, and is empty for the gateway's own. Throws 28000 when there is none.
  InternalSession(Gateway& gateway, const std::string& role, std::string_view application);

  Activity& activity() const { return session_->activity(); }
  // A command that has started, and that the log knows by `description`.
  std::shared_ptr<Request> start_request(std::string description);

 private:
  Client nobody_{-1};
  std::unique_ptr<Session> session_;
};

}  // namespace sluice
