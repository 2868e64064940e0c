#pragma once

#include <span>
#include <string_view>

#include "functions/text/regex/automaton.h"

namespace sluice::regex {

// Finds the match that starts at `start`, by PostgreSQL's rules: the whole is as long as it can be (or as short, if
// the pattern's first quantifier says so), and then so is each part, from left to right.
// groups[0] is set to the match and the others to their part of it. One that took no part has a null data().
bool match_at(Automaton& automaton, const Options& options, const Subject& subject, std::size_t start, EndRange ends,
              std::span<std::string_view> groups);

}  // namespace sluice::regex
