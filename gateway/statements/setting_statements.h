#pragma once

#include <optional>
#include <string>

#include "core/settings.h"
#include "sql/statement.h"

namespace sluice {

// The text that a SET gives its setting; nullopt for one that resets it.
std::optional<std::string> new_value(const SetStatement& statement, const Settings& before);

}  // namespace sluice
