#include "sql/fingerprint.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <xxhash.h>

#include <utility>

#include "sql/parsing/lexer.h"

namespace sluice {
namespace {

bool is_literal(const Token& token) {
  return token.kind == TokenKind::Number || token.kind == TokenKind::String ||
         (token.kind == TokenKind::Quoted && token.text.front() != '"');
}

Token skip_explain(Lexer& lexer) {
  Token token = lexer.next_code();
  if (!token.is("explain")) return token;
  Lexer inside = lexer;
  token = lexer.next_code();
  inside.next_code();
  if (token.is("(") && !inside.next_code().starts_query()) {
    lexer.skip_brackets();
    return lexer.next_code();
  }
  while (token.is("analyze") || token.is("analyse") || token.is("verbose")) token = lexer.next_code();
  return token;
}

bool starts_with_word(std::string_view text, std::string_view lower) {
  return Token{TokenKind::Word, text.substr(0, lower.size())}.is(lower);
}

// Spares nearly all statements a pass of the lexer.
bool may_have_secrets(std::string_view text) {
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    const char first = absl::ascii_tolower(static_cast<unsigned char>(text[at]));
    const bool found = (first == 'p' && starts_with_word(text.substr(at), "pass")) ||
                       (first == 'o' && starts_with_word(text.substr(at), "option")) ||
                       (first == 'u' && starts_with_word(text.substr(at), "user")) ||
                       (first == 'r' && starts_with_word(text.substr(at), "role")) ||
                       (first == 's' && starts_with_word(text.substr(at), "server"));
    if (found) return true;
  }
  return false;
}

// Follows the tokens of a text, and says which to hide.
class SecretFinder {
 public:
  bool hides(const Token& token) {
    if (token.is(";")) {
      *this = {};
      return false;
    }
    if (token.kind == TokenKind::Comment) return hiding_;
    const Token previous = std::exchange(previous_, token);
    const bool is_value = is_literal(token) || token.kind == TokenKind::Quoted;
    if (++position_ == 1) is_query_ = token.starts_query() || token.is("(");
    if (is_query_) return is_literal(token) && (hiding_ = hiding_ || previous.is("password"));
    const bool names_account = token.is("user") || token.is("role") || token.is("group") || token.is("server");
    hiding_ = hiding_ || (position_ == 2 && names_account) || (previous.is("options") && token.is("(")) ||
              (previous.is("password") && is_value);
    const bool follows_password = previous.is("password") || (previous.is("by") && hiding_);
    return hiding_ && (is_literal(token) || (follows_password && !token.is("null")) ||
                       (token.kind == TokenKind::Quoted && !token_value(token)));
  }

 private:
  Token previous_;
  std::size_t position_ = 0;
  bool is_query_ = false;
  bool hiding_ = false;
};

template <class Hides>
std::string with_tokens_hidden(std::string_view text, Hides hides) {
  std::string result;
  std::size_t copied = 0;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (!hides(token)) continue;
    result.append(text.substr(copied, token.offset - copied));
    result += token.kind == TokenKind::Comment ? ' ' : '?';
    copied = token.end();
  }
  return result.append(text.substr(copied));
}

}  // namespace

std::string fingerprint_of(std::string_view statement) {
  std::string normal;
  normal.reserve(statement.size() * 2);
  Lexer lexer(statement);
  for (Token token = skip_explain(lexer); token.kind != TokenKind::End; token = lexer.next_code()) {
    if (token.is(";")) continue;
    if (is_literal(token) || token.text.front() == '$') {
      if (normal.ends_with("? , ")) normal.resize(normal.size() - 4);
      normal += '?';
    } else if (token.kind == TokenKind::Word) {
      for (const char character : token.text) normal += absl::ascii_tolower(static_cast<unsigned char>(character));
    } else {
      normal += token.text;
    }
    normal += ' ';
  }
  // Fingerprints are stored, so the hash must never change.
  return fmt::format("{:016x}", XXH64(normal.data(), normal.size(), 0));
}

std::string without_literals(std::string_view text) {
  return with_tokens_hidden(text,
                            [](const Token& token) { return token.kind == TokenKind::Comment || is_literal(token); });
}

std::optional<std::string> without_secrets(std::string_view text) {
  if (!may_have_secrets(text)) return std::nullopt;
  SecretFinder finder;
  std::string cleaned = with_tokens_hidden(text, [&](const Token& token) { return finder.hides(token); });
  return cleaned == text ? std::nullopt : std::optional(std::move(cleaned));
}

}  // namespace sluice
