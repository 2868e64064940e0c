#pragma once

#include <string>
#include <string_view>

namespace sluice {

// The case of ASCII letters alone, as for keywords, options and units. Debian's Abseil takes no std::string_view.

std::string ascii_lower(std::string_view text);
std::string ascii_upper(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right);
bool starts_with_ignoring_case(std::string_view text, std::string_view prefix);

}  // namespace sluice
