#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "functions/function.h"

namespace sluice {

inline constexpr std::size_t kNotFound = std::string_view::npos;

// The collation that a call's string arguments are in.
Collation collation_of(const KernelCall& call);
// Throws 0A000, as PostgreSQL does, when `operation` cannot work in the call's collation.
void require_deterministic(const KernelCall& call, std::string_view operation);

// `Search`, for the functions that look for one string in another.
template <Kernel Search>
Vector substring_search(const KernelCall& call) {
  require_deterministic(call, "substring searches");
  return Search(call);
}

// As haystack.find(needle), but quick on the short strings of a column.
std::size_t find_bytes(std::string_view haystack, std::string_view needle);

std::string_view join(Arena& arena, std::initializer_list<std::string_view> parts);

// What positions and lengths count.
enum class Unit : std::uint8_t { Byte, Character };

// These count from 1, and take any start, as SQL does.
std::string_view substring_from(std::string_view text, std::int64_t start, Unit unit);
std::string_view substring_for(std::string_view text, std::int64_t start, std::int64_t length, Unit unit);

}  // namespace sluice
