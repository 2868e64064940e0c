#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "catalog/user.h"
#include "functions/system/finding.h"
#include "gateway/diagnostics/command_history.h"

namespace sluice {

class Request;

// The likeliest cause of a command's time and what to do about it, then the evidence.
std::vector<Finding> diagnose(const CommandFacts& command);

// The same for a request in memory or in the log. Without `id`, it is the last one that ended in the reader's session.
// Throws 42704 for one that is not kept, or is not the reader's to see.
std::vector<Finding> diagnose_request(const Request& reader, std::optional<std::int64_t> id);

inline bool may_see(const User& user, std::string_view owner) { return user.admin || user.name == owner; }
// Whether the user may also see how the command ran, which can tell of rows and tables that are hidden from them.
inline bool may_see_inside(const User& user, const CommandFacts& command) {
  return user.admin || command.secrecy == Secrecy::None;
}
// Calls `use` with as much of the command as the user may see, if anything.
void with_visible_facts(const User& user, const CommandFacts& command,
                        const std::function<void(const CommandFacts&)>& use);

}  // namespace sluice
