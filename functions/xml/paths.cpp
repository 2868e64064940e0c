#include "functions/xml/paths.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cstdint>

#include "core/error.h"
#include "core/text/characters.h"

namespace sluice::xml {
namespace {

using std::string_view;

struct Token {
  enum class Kind : std::uint8_t { Name, Function, Axis, Literal, Operator, Symbol };
  Kind kind;
  string_view text;
  bool starts_operand;  // nothing that it could continue stands before it

  bool is_slash() const { return text == "/" || text == "//"; }
};

bool starts_name(char byte) { return absl::ascii_isalpha(byte) || byte == '_' || !absl::ascii_isascii(byte); }

// Of a name with its prefix, where the name may be *.
std::size_t name_length(string_view text) {
  std::size_t end = 0;
  while (end < text.size()) {
    if (text.substr(end, 2) == ":*") return end + 2;
    if (text.substr(end, 2) == "::") break;
    if (!starts_name(text[end]) && !absl::ascii_isdigit(text[end]) &&
        string_view(".-:").find(text[end]) == string_view::npos)
      break;
    ++end;
  }
  return end;
}

// As in XPath's grammar, a name or a star that follows an operand is an operator.
Token first_token(string_view text, bool starts_operand) {
  using Kind = Token::Kind;
  if (text[0] == '\'' || text[0] == '"') {
    return {Kind::Literal, text.substr(0, std::min(text.find(text[0], 1), text.size() - 1) + 1), starts_operand};
  }
  if (absl::ascii_isdigit(text[0]))
    return {Kind::Literal, text.substr(0, text.find_first_not_of("0123456789.")), starts_operand};
  if (text[0] != '*' && !starts_name(text[0])) {
    return {Kind::Symbol,
            text.substr(0, text.starts_with("//") || text.starts_with("..") || text.starts_with("::") ? 2 : 1),
            starts_operand};
  }
  const string_view name = text.substr(0, text[0] == '*' ? 1 : name_length(text));
  if (!starts_operand) return {Kind::Operator, name, false};
  text.remove_prefix(name.size());
  skip_sql_space(text);
  if (text.starts_with("::")) return {Kind::Axis, name, true};
  return {text.starts_with('(') ? Kind::Function : Kind::Name, name, true};
}

std::vector<Token> tokens_of(string_view path) {
  std::vector<Token> tokens;
  bool starts_operand = true;
  for (skip_sql_space(path); !path.empty(); skip_sql_space(path)) {
    const Token& token = tokens.emplace_back(first_token(path, starts_operand));
    path.remove_prefix(token.text.size());
    const bool closes = token.text == ")" || token.text == "]" || token.text.starts_with('.');
    starts_operand = token.kind == Token::Kind::Operator || (token.kind == Token::Kind::Symbol && !closes);
  }
  return tokens;
}

NameTest name_test(string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == string_view::npos) return {"", std::string(text)};
  return {std::string(text.substr(0, colon)), std::string(text.substr(colon + 1))};
}

// Of the `../../@name` at the start, or 0. Elements around the row are known with their attributes, and no more.
std::size_t outer_attribute_length(std::span<const Token> tokens) {
  std::size_t next = 0;
  while (next + 2 < tokens.size() && tokens[next].text == ".." && tokens[next + 1].text == "/") next += 2;
  return next > 0 && tokens[next].text == "@" ? next + 1 : 0;
}

bool stays_in_row(string_view path) {
  constexpr string_view kInnerAxes[] = {"child", "attribute", "self", "descendant", "descendant-or-self"};
  const std::vector<Token> tokens = tokens_of(path);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    i += outer_attribute_length(std::span(tokens).subspan(i));
    if (i == tokens.size()) break;
    const Token& token = tokens[i];
    if (token.text == ".." || (token.is_slash() && token.starts_operand)) return false;
    if (token.kind == Token::Kind::Function && token.text == "id") return false;
    if (token.kind == Token::Kind::Axis && std::ranges::count(kInnerAxes, token.text) == 0) return false;
  }
  return true;
}

}  // namespace

std::optional<std::vector<NameTest>> simple_steps(string_view path) {
  std::vector<Token> tokens = tokens_of(path);
  if (tokens.empty()) return std::nullopt;
  if (tokens.front().text == ".") {
    tokens.erase(tokens.begin());
  } else if (!tokens.front().is_slash()) {
    tokens.insert(tokens.begin(), {Token::Kind::Symbol, "/", true});
  }
  if (tokens.empty() || tokens.size() % 2 != 0 || tokens.size() > 2 * kMaxSimpleSteps) return std::nullopt;
  std::vector<NameTest> steps;
  for (std::size_t i = 0; i < tokens.size(); i += 2) {
    if (!tokens[i].is_slash() || tokens[i + 1].kind != Token::Kind::Name) return std::nullopt;
    steps.push_back(name_test(tokens[i + 1].text));
    steps.back().at_any_depth = tokens[i].text == "//";
  }
  return steps;
}

std::vector<NameTest> element_names(string_view path) {
  std::vector<NameTest> names;
  string_view before;
  for (const Token& token : tokens_of(path)) {
    if (token.kind == Token::Kind::Name && before != "@") names.push_back(name_test(token.text));
    before = token.text;
  }
  return names;
}

std::optional<std::string> obstacle_to_streaming(string_view row_path, std::span<const string_view> column_paths) {
  if (!simple_steps(row_path)) return "the row path has more than names of elements";
  for (const string_view path : column_paths) {
    if (!stays_in_row(path)) return fmt::format("the path {} reads outside its row", quoted(path));
  }
  return std::nullopt;
}

}  // namespace sluice::xml
