#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "catalog/user.h"
#include "functions/system/finding.h"
#include "gateway/diagnostics/command_history.h"

namespace sluice {

// The likeliest cause of a command's time and what to do about it, then the evidence. Without `request`, it is the
// last one that ended in `session`. Throws 42704 for one that is not kept, or is not the user's to see.
std::vector<Finding> diagnose_request(const CommandHistory& history, const User& user, std::int32_t session,
                                      std::optional<std::int64_t> request);

inline bool may_see(const User& user, std::string_view owner) { return user.admin || user.name == owner; }

}  // namespace sluice
