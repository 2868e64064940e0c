#include "functions/text/bytes.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/text/strings.h"

namespace sluice {
namespace {

#ifdef __SSE2__
constexpr std::size_t kLanes = 16;

// Tests 16 starts at once for the needle's first and last byte. There are at least 16.
std::size_t find_by_lanes(std::string_view haystack, std::string_view needle) {
  const auto equal_lanes = [&](std::size_t position, char byte) {
    const __m128i lanes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(haystack.data() + position));
    return static_cast<unsigned>(_mm_movemask_epi8(_mm_cmpeq_epi8(lanes, _mm_set1_epi8(byte))));
  };
  const std::size_t last_block = haystack.size() - needle.size() + 1 - kLanes;
  for (std::size_t block = 0;; block = std::min(block + kLanes, last_block)) {
    unsigned candidates = equal_lanes(block, needle.front()) & equal_lanes(block + needle.size() - 1, needle.back());
    for (; candidates != 0; candidates &= candidates - 1) {
      const std::size_t start = block + std::countr_zero(candidates);
      if (std::memcmp(haystack.data() + start, needle.data(), needle.size()) == 0) return start;
    }
    if (block == last_block) return kNotFound;
  }
}
#endif

}  // namespace

std::size_t find_bytes(std::string_view haystack, std::string_view needle) {
  constexpr std::size_t kLongNeedle = 64;  // from here on, only memmem() stays linear at its worst
  if (needle.size() >= kLongNeedle && haystack.size() >= needle.size()) {
    const void* found = memmem(haystack.data(), haystack.size(), needle.data(), needle.size());
    return found == nullptr ? kNotFound : static_cast<const char*>(found) - haystack.data();
  }
#ifdef __SSE2__
  if (needle.size() > 1 && haystack.size() + 1 >= needle.size() + kLanes) return find_by_lanes(haystack, needle);
#endif
  return haystack.find(needle);
}

std::string_view join(Arena& arena, std::initializer_list<std::string_view> parts) {
  std::size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  check_value_size(size);
  char* start = arena.allocate(size);
  char* next = start;
  for (const std::string_view part : parts) next += part.copy(next, part.size());
  return {start, size};
}

}  // namespace sluice
