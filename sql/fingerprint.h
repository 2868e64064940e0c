#pragma once

#include <optional>
#include <string>
#include <string_view>

// None of these functions parses, and all accept any text.
namespace sluice {

// Sixteen hexadecimal digits that are equal for statements that differ only in literals, parameters, the length of
// lists of these, comments, blanks, the case of unquoted words, or a leading EXPLAIN.
std::string fingerprint_of(std::string_view statement);

// The text with a question mark for each number and string, and without comments.
std::string without_literals(std::string_view text);

// The text with a question mark for whatever may be a password or an option of a server or a user mapping, also in a
// statement that is misspelt. Nothing when there is no such thing in it.
std::optional<std::string> without_secrets(std::string_view text);

}  // namespace sluice
