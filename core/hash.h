#pragma once

#include <cstdint>
#include <string_view>

namespace sluice {

// Hashes for tables in memory. Both the low and the high bits are well spread. They may change between releases.

constexpr std::uint64_t fold_multiply(std::uint64_t left, std::uint64_t right) {
  const auto product = static_cast<unsigned __int128>(left) * right;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

constexpr std::uint64_t combine_hashes(std::uint64_t seed, std::uint64_t value) {
  return fold_multiply(fold_multiply(seed ^ value ^ 0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15), 0xd6e8feb86659fd93);
}

constexpr std::uint64_t hash_integer(std::int64_t value) {
  return combine_hashes(0, static_cast<std::uint64_t>(value));
}

std::uint64_t hash_bytes(std::string_view bytes);

}  // namespace sluice
