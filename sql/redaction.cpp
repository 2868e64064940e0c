#include "sql/redaction.h"

#include <absl/strings/ascii.h>

#include <utility>

#include "core/text/ascii.h"
#include "sql/parsing/lexer.h"

namespace sluice {
namespace {

// Spares nearly all statements a pass of the lexer.
bool may_have_secrets(std::string_view text) {
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    const char first = absl::ascii_tolower(static_cast<unsigned char>(text[at]));
    const bool found = (first == 'p' && starts_with_ignoring_case(text.substr(at), "pass")) ||
                       (first == 'o' && starts_with_ignoring_case(text.substr(at), "option")) ||
                       (first == 'u' && starts_with_ignoring_case(text.substr(at), "user")) ||
                       (first == 'r' && starts_with_ignoring_case(text.substr(at), "role")) ||
                       (first == 's' && starts_with_ignoring_case(text.substr(at), "server"));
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
    const bool is_value = token.is_literal() || token.kind == TokenKind::Quoted;
    if (++position_ == 1) is_query_ = token.starts_query() || token.is("(");
    if (is_query_) {
      hiding_ = hiding_ || (token.is_literal() && previous.is("password"));
      return hiding_ && token.is_literal();
    }
    const bool names_account = token.is("user") || token.is("role") || token.is("group") || token.is("server");
    hiding_ = hiding_ || (position_ == 2 && names_account) || (previous.is("options") && token.is("(")) ||
              (previous.is("password") && is_value);
    const bool follows_password = previous.is("password") || (previous.is("by") && hiding_);
    return hiding_ && (token.is_literal() || (follows_password && !token.is("null")) ||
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

std::string without_literals(std::string_view text) {
  return with_tokens_hidden(text,
                            [](const Token& token) { return token.kind == TokenKind::Comment || token.is_literal(); });
}

std::optional<std::string> without_secrets(std::string_view text) {
  if (!may_have_secrets(text)) return std::nullopt;
  SecretFinder finder;
  std::string cleaned = with_tokens_hidden(text, [&](const Token& token) { return finder.hides(token); });
  return cleaned == text ? std::nullopt : std::optional(std::move(cleaned));
}

}  // namespace sluice
