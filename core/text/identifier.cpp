#include "core/text/identifier.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/text/characters.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

bool needs_quotes(std::string_view name) {
  const auto is_plain = [](char byte) { return absl::ascii_islower(byte) || absl::ascii_isdigit(byte) || byte == '_'; };
  if (name.empty() || absl::ascii_isdigit(name[0]) || !std::all_of(name.begin(), name.end(), is_plain)) return true;
  const Keyword* keyword = find_keyword(name);
  return keyword != nullptr && keyword->category != KeywordCategory::Unreserved;
}

// The last byte of `opening` closes it. That byte and `also_doubled` are written twice.
std::string enclosed(std::string_view opening, std::string_view text, char also_doubled) {
  std::string out(opening.size() + 2 * text.size() + 1, opening.back());
  char* next = std::copy(opening.begin(), opening.end(), out.data());
  for (const char byte : text) {
    if (byte == opening.back() || byte == also_doubled) *next++ = byte;
    *next++ = byte;
  }
  out.resize(next + 1 - out.data());
  return out;
}

std::optional<std::string> take_identifier(std::string_view& text, char separator) {
  if (text.starts_with('"')) return take_quoted_identifier(text);
  std::string name;
  for (; !text.empty() && text[0] != separator && !is_sql_space(text[0]); text.remove_prefix(1)) {
    name += absl::ascii_tolower(text[0]);
  }
  if (name.empty()) return std::nullopt;
  return name;
}

}  // namespace

std::string quote_identifier(std::string_view name) {
  if (!needs_quotes(name)) return std::string(name);
  return enclosed("\"", name, '"');
}

std::string quote_literal(std::string_view text) {
  return text.find('\\') == std::string_view::npos ? enclosed("'", text, '\'') : enclosed("E'", text, '\\');
}

std::optional<std::string> take_quoted_identifier(std::string_view& text) {
  std::string name;
  while (true) {
    const std::size_t close = text.find('"', 1);
    if (close == std::string_view::npos) return std::nullopt;
    name += text.substr(1, close - 1);
    text.remove_prefix(close + 1);
    if (!text.starts_with('"')) return name;
    name += '"';
  }
}

std::optional<std::vector<std::string>> split_identifiers(std::string_view text, char separator) {
  std::vector<std::string> names;
  skip_sql_space(text);
  if (text.empty()) return names;
  while (true) {
    const std::optional<std::string> name = take_identifier(text, separator);
    if (!name) return std::nullopt;
    names.emplace_back(clip_to_bytes(*name, kMaxNameBytes));
    skip_sql_space(text);
    if (text.empty()) return names;
    if (text[0] != separator) return std::nullopt;
    text.remove_prefix(1);
    skip_sql_space(text);
  }
}

std::vector<std::string> split_qualified_name(std::string_view text) {
  std::optional<std::vector<std::string>> names = split_identifiers(text, '.');
  if (!names || names->empty()) throw SqlError(SqlState::InvalidName, "invalid name syntax");
  return std::move(*names);
}

}  // namespace sluice
