#pragma once

#include <optional>
#include <string>
#include <string_view>

// Statements as logs and views may show them. Neither function parses, and both accept any text.
namespace sluice {

// The text with a question mark for each number and string, and without comments.
std::string without_literals(std::string_view text);

// The text with a question mark for whatever may be a password or an option of a server or a user mapping, also in a
// statement that is misspelt. Nothing when there is no such thing in it.
std::optional<std::string> without_secrets(std::string_view text);

}  // namespace sluice
