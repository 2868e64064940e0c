#pragma once

#include <string>
#include <string_view>

// Neither function parses, and both accept any text.
namespace sluice {

// Sixteen hexadecimal digits that are equal for statements that differ only in literals, parameters, the length of
// lists of these, comments, blanks, the case of unquoted words, or a leading EXPLAIN.
std::string fingerprint_of(std::string_view statement);

// The text with a question mark for each number and string, and without comments.
std::string without_literals(std::string_view text);

}  // namespace sluice
