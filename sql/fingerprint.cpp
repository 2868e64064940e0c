#include "sql/fingerprint.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <xxhash.h>

#include "sql/parsing/lexer.h"

namespace sluice {
namespace {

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

}  // namespace

std::string fingerprint_of(std::string_view statement) {
  std::string normal;
  normal.reserve(statement.size() * 2);
  Lexer lexer(statement);
  for (Token token = skip_explain(lexer); token.kind != TokenKind::End; token = lexer.next_code()) {
    if (token.is(";")) continue;
    if (token.is_literal() || token.text.front() == '$') {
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

}  // namespace sluice
