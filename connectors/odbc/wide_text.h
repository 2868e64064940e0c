#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sluice {

std::u16string to_utf16(std::string_view text);
// From UTF-16 or UTF-32. Throws 22021 for what is no character.
std::string from_wide(std::string_view bytes, std::size_t unit_bytes);

}  // namespace sluice
