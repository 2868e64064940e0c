#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/type.h"

namespace sluice {

// ICU's root order at secondary strength: 'a' equals 'A' but not 'á'. Named "case_insensitive".
inline constexpr Collation kCaseInsensitive{2};

constexpr bool is_icu(Collation collation) { return collation >= kCaseInsensitive; }
// Whether strings are equal only when their bytes are.
constexpr bool is_deterministic(Collation collation) { return collation != kCaseInsensitive; }

// By its name in pg_collation. POSIX and ucs_basic are C, and C.utf8 is the default.
std::optional<Collation> find_collation(std::string_view name);
std::string_view name_of(Collation collation);
// Every name that find_collation() knows.
std::vector<std::string> collation_names();

int compare_strings(std::string_view left, std::string_view right, Collation collation);
// Bytes that are equal exactly when the strings are, for a collation that is not deterministic.
std::string equality_key(std::string_view text, Collation collation);

enum class LetterCase : std::uint8_t { Lower, Upper, Title };

// As lower(), upper() and initcap(). Appends to `out`.
void change_case(std::string_view text, LetterCase to, Collation collation, std::string& out);

}  // namespace sluice
