#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sluice::regex {

// POSIX's two older forms of regular expression, rewritten in the advanced form.
std::string from_basic_form(std::string_view pattern);
std::string from_extended_form(std::string_view pattern);

// What [.name.] stands for.
std::optional<char32_t> character_named(std::string_view name);

}  // namespace sluice::regex
