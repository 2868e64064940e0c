#include "sql/parsing/lexer.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "core/text/ascii.h"

namespace sluice {
namespace {

constexpr std::uint8_t kSpace = 1;
constexpr std::uint8_t kDigit = 2;
constexpr std::uint8_t kLetter = 4;
constexpr std::uint8_t kDollar = 8;
constexpr std::uint8_t kOperator = 16;

constexpr std::array<std::uint8_t, 256> kClasses = [] {
  std::array<std::uint8_t, 256> classes{};
  const auto mark = [&](std::string_view characters, std::uint8_t mask) {
    for (const char character : characters) classes[static_cast<unsigned char>(character)] = mask;
  };
  mark(" \t\n\r\f", kSpace);
  mark("0123456789", kDigit);
  mark("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_", kLetter);
  mark("$", kDollar);
  mark("~!@#^&|`?+-*/%<>=", kOperator);
  for (std::size_t byte = 0x80; byte < classes.size(); ++byte) classes[byte] = kLetter;
  return classes;
}();

bool is(char character, std::uint8_t classes) {
  return (kClasses[static_cast<unsigned char>(character)] & classes) != 0;
}

}  // namespace

bool Token::is(std::string_view lower) const {
  return std::equal(text.begin(), text.end(), lower.begin(), lower.end(), [](char written, char wanted) {
    return absl::ascii_tolower(static_cast<unsigned char>(written)) == wanted;
  });
}

std::optional<std::string> token_value(const Token& token) {
  const std::string_view text = token.text;
  if (token.kind == TokenKind::Number || token.kind == TokenKind::Word) return ascii_lower(text);
  const bool quoted_name = text.size() > 2 && text.front() == '"' && text.back() == '"';
  if (token.kind != TokenKind::String && !quoted_name) return std::nullopt;
  std::string content;
  for (std::size_t index = 1; index + 1 < text.size(); index += text[index] == text.front() ? 2 : 1)
    content += text[index];
  return content;
}

Token Lexer::next() {
  skip_while(kSpace);
  const std::size_t start = at_;
  if (start >= text_.size()) return {TokenKind::End, {}, text_.size()};
  const TokenKind kind = read_token();
  return {kind, {text_.data() + start, at_ - start}, start};
}

Token Lexer::next_code() {
  Token token = next();
  while (token.kind == TokenKind::Comment) token = next();
  return token;
}

Token Lexer::skip_brackets() {
  for (std::size_t depth = 1;;) {
    const Token token = next();
    if (token.is("(")) ++depth;
    if (token.kind == TokenKind::End || (token.is(")") && --depth == 0)) return token;
  }
}

void Lexer::skip_while(std::uint8_t classes) {
  std::size_t at = at_;
  while (at < text_.size() && is(text_[at], classes)) ++at;
  at_ = at;
}

TokenKind Lexer::read_token() {
  const char first = peek();
  if (is(first, kLetter)) return read_word();
  if (is(first, kDigit) || (first == '.' && is(peek(1), kDigit))) return read_number();
  if (first == '\'') return read_string(false);
  if (first == '$') return read_dollar();
  if (first == '"') {
    read_quoted('"', false);
    return TokenKind::Quoted;
  }
  if (at_comment()) return read_comment();
  ++at_;
  if (!is(first, kOperator)) return TokenKind::Other;
  while (is(peek(), kOperator) && !at_comment()) ++at_;
  return TokenKind::Operator;
}

TokenKind Lexer::read_word() {
  const char first = peek();
  const bool unicode = peek(1) == '&' && peek(2) == '\'' && (first == 'u' || first == 'U');
  if (unicode || (peek(1) == '\'' && std::string_view("eEbBxXnN").find(first) != std::string_view::npos)) {
    at_ += unicode ? 2 : 1;
    read_string(first == 'e' || first == 'E');
    return TokenKind::Quoted;
  }
  skip_while(kLetter | kDigit | kDollar);
  return TokenKind::Word;
}

TokenKind Lexer::read_number() {
  skip_while(kDigit);
  if (peek() == '.' && peek(1) != '.') {
    ++at_;
    skip_while(kDigit);
  }
  if (peek() == 'e' || peek() == 'E') {
    const std::size_t digits = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if (is(peek(digits), kDigit)) {
      at_ += digits;
      skip_while(kDigit);
    }
  }
  return TokenKind::Number;
}

TokenKind Lexer::read_string(bool backslash_escapes) {
  TokenKind kind = TokenKind::String;
  while (read_quoted('\'', backslash_escapes)) {
    if (!find_continuation()) return kind;
    kind = TokenKind::Quoted;
  }
  return TokenKind::Quoted;
}

// Returns whether the closing quote was found.
bool Lexer::read_quoted(char quote, bool backslash_escapes) {
  for (++at_; at_ < text_.size(); ++at_) {
    if (text_[at_] == quote) {
      ++at_;
      if (peek() != quote) return true;
    } else if (backslash_escapes && text_[at_] == '\\') {
      ++at_;
    }
  }
  at_ = text_.size();
  return false;
}

// A string goes on at a quote that only blanks and line comments, with at least one line break, separate from it.
bool Lexer::find_continuation() {
  const std::size_t end = at_;
  bool line_break = false;
  while (true) {
    if (is(peek(), kSpace)) {
      line_break = line_break || peek() == '\n' || peek() == '\r';
      ++at_;
    } else if (peek() == '-' && peek(1) == '-') {
      read_comment();
    } else {
      break;
    }
  }
  if (line_break && peek() == '\'') return true;
  at_ = end;
  return false;
}

TokenKind Lexer::read_dollar() {
  const std::size_t start = at_++;
  if (is(peek(), kDigit)) {
    skip_while(kDigit);
    return TokenKind::Other;
  }
  skip_while(kLetter | kDigit);
  if (peek() != '$') {
    at_ = start + 1;
    return TokenKind::Other;
  }
  const std::string_view tag = text_.substr(start, ++at_ - start);
  const std::size_t closing = text_.find(tag, at_);
  at_ = closing == std::string_view::npos ? text_.size() : closing + tag.size();
  return TokenKind::Quoted;
}

TokenKind Lexer::read_comment() {
  if (peek() == '-') {
    at_ = std::min(text_.find_first_of("\n\r", at_), text_.size());
    return TokenKind::Comment;
  }
  std::size_t depth = 0;
  while (at_ < text_.size()) {
    if (peek() == '/' && peek(1) == '*') {
      at_ += 2;
      ++depth;
    } else if (peek() == '*' && peek(1) == '/') {
      at_ += 2;
      if (--depth == 0) return TokenKind::Comment;
    } else {
      ++at_;
    }
  }
  return TokenKind::Quoted;
}

}  // namespace sluice
