#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

inline constexpr std::size_t kMaxNameBytes = 63;

// The values are pg_get_keywords()'s catcode.
enum class KeywordCategory : char { Unreserved = 'U', ColumnName = 'C', TypeOrFunctionName = 'T', Reserved = 'R' };

struct Keyword {
  std::string_view word;
  KeywordCategory category;
  bool bare_label;  // can name a column without AS
};

std::span<const Keyword> keywords();  // PostgreSQL 15's, in alphabetical order
const Keyword* find_keyword(std::string_view lower_case_word);

std::string quote_identifier(std::string_view name);  // as quote_ident(): only when it is needed
std::string quote_literal(std::string_view text);     // as quote_literal(): E'...' when it holds a backslash

// Reads the "quoted name" that `text` starts with, and removes it. nullopt when it is not closed.
std::optional<std::string> take_quoted_identifier(std::string_view& text);
// The names in `a."B c"` or, with ',', in a search_path: folded to lower case unless quoted, and cut to
// kMaxNameBytes. Blank text has none. nullopt when the text is malformed.
std::optional<std::vector<std::string>> split_identifiers(std::string_view text, char separator);
// The one or more parts of a dotted name. Throws 42602.
std::vector<std::string> split_qualified_name(std::string_view text);

}  // namespace sluice
