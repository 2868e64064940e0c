#pragma once

#include <cstddef>
#include <string_view>

#include "core/error.h"

namespace sluice {

// Each bracket, CASE, operator of a chain, JOIN, FROM item and WITH query is one level.
constexpr std::size_t kMaxNesting = 2000;

SqlError too_deeply_nested();

// Throws if the parse tree of `text` could be deeper than kMaxNesting. libpg_query recurses with no stack check, so
// this is judged from the tokens, and errs on the deep side.
void check_nesting(std::string_view text);
// The same for one statement, and gives its depth.
std::size_t nesting_of(std::string_view text);

}  // namespace sluice
