#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sluice {

enum class TokenKind : std::uint8_t {
  End,
  Word,
  Number,
  String,    // one plain '...'
  Quoted,    // a quoted name, any other form of string, or something that is never closed
  Operator,  // a run of operator characters
  Comment,
  Other,  // a punctuation mark or $n
};

struct Token {
  TokenKind kind = TokenKind::End;
  std::string_view text;
  std::size_t offset = 0;

  std::size_t end() const { return offset + text.size(); }
  // Whether it is this mark, or this word (given in lower case) in any case.
  bool is(std::string_view lower) const;
  bool is_literal() const {
    return kind == TokenKind::Number || kind == TokenKind::String || (kind == TokenKind::Quoted && text.front() != '"');
  }
  bool is_name() const { return kind == TokenKind::Word || text.starts_with('"'); }
  bool starts_query() const { return is("select") || is("with") || is("values") || is("table"); }
};

// What a number, a word (in lower case), a quoted name or a plain string stands for; nullopt for other tokens.
std::optional<std::string> token_value(const Token& token);

// Cuts text where PostgreSQL's scanner does, with no allocation and no error. It serves the passes that come before
// the parser, for which libpg_query's own scanner is a hundred times too slow.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token next();
  Token next_code();  // not a comment
  // After an opening bracket: reads up to the one that closes it, or to the end, and returns that token.
  Token skip_brackets();

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool at_comment() const { return (peek() == '-' && peek(1) == '-') || (peek() == '/' && peek(1) == '*'); }
  void skip_while(std::uint8_t classes);

  TokenKind read_token();
  TokenKind read_word();
  TokenKind read_number();
  TokenKind read_string(bool backslash_escapes);
  TokenKind read_dollar();
  TokenKind read_comment();
  bool read_quoted(char quote, bool backslash_escapes);
  bool find_continuation();

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace sluice
