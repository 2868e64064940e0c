#include "functions/text/support.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/collation.h"
#include "core/error.h"
#include "core/text/strings.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

std::string_view first_units(std::string_view text, std::int64_t count, Unit unit) {
  if (count <= 0) return text.substr(0, 0);
  return unit == Unit::Byte ? text.substr(0, count) : first_characters(text, count);
}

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

Collation collation_of(const KernelCall& call) {
  for (const Vector& argument : call.arguments) {
    if (argument.type().collation != Collation::Default) return argument.type().collation;
  }
  return Collation::Default;
}

void require_deterministic(const KernelCall& call, std::string_view operation) {
  if (is_deterministic(collation_of(call))) return;
  throw SqlError(SqlState::FeatureNotSupported, "nondeterministic collations are not supported for {}", operation);
}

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

std::string_view substring_from(std::string_view text, std::int64_t start, Unit unit) {
  return text.substr(first_units(text, start - 1, unit).size());
}

std::string_view substring_for(std::string_view text, std::int64_t start, std::int64_t length, Unit unit) {
  if (length < 0) throw SqlError(SqlState::SubstringError, "negative substring length not allowed");
  return first_units(substring_from(text, start, unit), length + std::min<std::int64_t>(start - 1, 0), unit);
}

}  // namespace sluice
