#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace sluice {

// The 32-bit counts and offsets inside arrays, records and jsonb, which lie at any alignment.

inline constexpr std::size_t kOffsetBytes = sizeof(std::uint32_t);

inline std::uint32_t load_offset(const char* table, std::size_t index) {
  std::uint32_t value = 0;
  std::memcpy(&value, table + index * kOffsetBytes, kOffsetBytes);
  return value;
}

inline void store_offset(char* table, std::size_t index, std::size_t value) {
  const auto narrow = static_cast<std::uint32_t>(value);
  std::memcpy(table + index * kOffsetBytes, &narrow, kOffsetBytes);
}

}  // namespace sluice
