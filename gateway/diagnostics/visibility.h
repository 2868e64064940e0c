#pragma once

#include <functional>
#include <string_view>

#include "catalog/user.h"
#include "gateway/diagnostics/command_history.h"

namespace sluice {

// Whether the user may see, and stop, the sessions and commands of `owner`.
inline bool may_see(const User& user, std::string_view owner) { return user.admin || user.name == owner; }
// Whether the user may also see how the command ran, which can tell of rows and tables that are hidden from them.
inline bool may_see_inside(const User& user, const CommandFacts& command) {
  return user.admin || command.secrecy == Secrecy::None;
}
// Calls `use` with as much of the command as the user may see, if anything.
void with_visible_facts(const User& user, const CommandFacts& command,
                        const std::function<void(const CommandFacts&)>& use);

}  // namespace sluice
