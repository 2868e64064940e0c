#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "core/memory.h"

namespace sluice {

inline constexpr std::size_t kNotFound = std::string_view::npos;

// What positions and lengths count: bytes in a bytea, and characters in text.
enum class Unit : std::uint8_t { Byte, Character };

// As haystack.find(needle), but quick on the short strings of a column.
std::size_t find_bytes(std::string_view haystack, std::string_view needle);

// Throws 54000 past the size of a value.
std::string_view join(Arena& arena, std::initializer_list<std::string_view> parts);

}  // namespace sluice
