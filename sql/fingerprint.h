#pragma once

#include <string>
#include <string_view>

namespace sluice {

// Sixteen hexadecimal digits that are equal for statements that differ only in literals, parameters, the length of
// lists of these, comments, blanks, the case of unquoted words, or a leading EXPLAIN. Does not parse, and accepts any
// text.
std::string fingerprint_of(std::string_view statement);

}  // namespace sluice
