#include "connectors/driver/native_statement.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "core/text/ascii.h"

namespace sluice {
namespace {

using Words = std::span<const std::string_view>;

constexpr std::string_view kQueries[] = {"select", "with", "values", "table"};
constexpr std::string_view kExplanations[] = {"explain", "describe", "desc"};
constexpr std::string_view kExplanationOptions[] = {
    "analyze",  "analyse",    "verbose", "costs", "settings", "buffers",    "wal",         "timing",
    "summary",  "format",     "text",    "json",  "xml",      "yaml",       "tree",        "graphviz",
    "extended", "partitions", "query",   "plan",  "type",     "logical",    "distributed", "validate",
    "io",       "true",       "false",   "on",    "off",      "traditional"};
constexpr std::string_view kBatchCommands[] = {"commit", "rollback", "exec", "execute"};

bool is_among(std::string_view word, Words words) {
  return std::ranges::any_of(words, [&](std::string_view listed) { return equals_ignoring_case(word, listed); });
}

bool is_word_character(char character) { return absl::ascii_isalnum(character) || character == '_'; }

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, std::ranges::find_if_not(text, is_word_character) - text.begin());
  text.remove_prefix(word.size());
  return word;
}

// The length of the comment at the start, or 0. One that dialects read differently counts as none: some nest comments,
// some end a line at a carriage return, and MySQL runs what stands in /*! and /*M!.
std::size_t comment_length(std::string_view text) {
  if (text.starts_with("--")) {
    const std::size_t end = text.find_first_of("\r\n");
    const bool is_plain = end != std::string_view::npos && (text[end] == '\n' || text.substr(end).starts_with("\r\n"));
    return is_plain ? end : 0;
  }
  if (!text.starts_with("/*") || text.starts_with("/*!") || text.starts_with("/*M!")) return 0;
  const std::size_t end = text.find("*/", 2);
  return end == std::string_view::npos || text.find("/*", 2) < end ? 0 : end + 2;
}

// Skips comments and these marks. Empty when something else than a word follows.
std::string_view next_word(std::string_view& text, std::string_view marks) {
  while (!text.empty()) {
    const bool is_skipped = absl::ascii_isspace(text.front()) || marks.find(text.front()) != std::string_view::npos;
    const std::size_t length = is_skipped ? 1 : comment_length(text);
    if (length == 0) break;
    text.remove_prefix(length);
  }
  return take_word(text);
}

bool is_table_name(std::string_view text) {
  return std::ranges::all_of(absl::StripAsciiWhitespace({text.data(), text.size()}), [](char character) {
    return is_word_character(character) || std::string_view(".`\";").find(character) != std::string_view::npos;
  });
}

}  // namespace

bool is_show(std::string_view sql) { return equals_ignoring_case(next_word(sql, ""), "show"); }

void require_query_keyword(std::string_view sql) {
  if (is_show(sql)) return;
  std::string_view word = next_word(sql, "(");
  if (is_among(word, kExplanations)) {
    if (!equals_ignoring_case(word, "explain") && is_table_name(sql)) return;
    do {
      word = next_word(sql, "(),=");
    } while (is_among(word, kExplanationOptions));
  }
  if (!is_among(word, kQueries)) throw not_a_query();
}

void require_one_statement(std::string_view sql, bool needs_no_semicolons) {
  if (sql.find(';') < sql.find_last_not_of("; \t\r\n"))
    throw several_statements().with_hint("Through ODBC, a semicolon may stand only at the end, and not in a string.");
  while (needs_no_semicolons && !sql.empty()) {
    // A number may run straight into a keyword.
    while (!sql.empty() && !absl::ascii_isalpha(sql.front())) sql.remove_prefix(1);
    if (is_among(take_word(sql), kBatchCommands)) throw several_statements();
  }
}

SqlError not_a_query() {
  return unsupported("a statement other than a query in sys.native")
      .with_hint("The text must return rows, and begin with SELECT, WITH, VALUES, TABLE, SHOW, DESCRIBE or EXPLAIN.");
}

SqlError several_statements() { return unsupported("more than one statement in sys.native"); }

SqlError has_parameters() { return unsupported("a parameter in the query of sys.native"); }

TableColumn result_column(std::string name, Type type) {
  TableColumn column;
  column.name = std::move(name);
  column.type = type;
  return column;
}

}  // namespace sluice
