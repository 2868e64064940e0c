#pragma once

#include <cstddef>
#include <string_view>

#include "core/memory.h"

namespace sluice {

// Throws 22025 for an ESCAPE clause of more than one character.
void check_escape_string(std::size_t characters);

// The regular expression of a SIMILAR TO pattern. What stands between escaped double quotes is its one group.
std::string_view similar_to_regex(std::string_view pattern, std::string_view escape, Arena& arena);

}  // namespace sluice
