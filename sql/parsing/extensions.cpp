#include "sql/parsing/extensions.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>

#include "sql/parsing/lexer.h"

namespace sluice {
namespace {

class ExtensionReader {
 public:
  explicit ExtensionReader(std::string_view text) : lexer_(text), token_(lexer_.next_code()) {}

  const Token& token() const { return token_; }
  bool at_end_of_statement() const { return token_.kind == TokenKind::End || token_.is(";"); }
  void advance() { token_ = lexer_.next_code(); }

  // nullopt, with some tokens consumed, when the statement is one for PostgreSQL's grammar.
  std::optional<SetStatement> read() {
    if (accept("cqd")) return read_default();
    if (accept("control")) {
      expect("query");
      expect("default");
      return read_default();
    }
    if (!accept("set")) return std::nullopt;
    if (accept("query_band")) return read_band();
    if (!token_.is("showplan") && !token_.is("noexec") && !token_.is("pdqpriority")) return std::nullopt;
    const std::string name = take_name();
    if (token_.is("=") || token_.is("to") || token_.is("from") || token_.is(".")) return std::nullopt;
    if (accept("default")) return finish({SetStatement::Action::SetDefault, name, {}});
    return finish({SetStatement::Action::Set, name, {take_value()}});
  }

 private:
  SqlError syntax_error() const {
    const std::string place = token_.kind == TokenKind::End ? "end of input" : "or near " + quoted(token_.text);
    return SqlError(SqlState::SyntaxError, "syntax error at {}", place).at(static_cast<int>(token_.offset));
  }

  bool accept(std::string_view text) {
    const bool found = token_.is(text);
    if (found) advance();
    return found;
  }

  void expect(std::string_view text) {
    if (!accept(text)) throw syntax_error();
  }

  SetStatement finish(SetStatement statement) const {
    if (!at_end_of_statement()) throw syntax_error();
    return statement;
  }

  std::string take_name() {
    if (token_.kind != TokenKind::Word) throw syntax_error();
    std::string name = absl::AsciiStrToLower(std::string(token_.text));
    advance();
    return name;
  }

  std::string take_value() {
    const std::string sign = accept("-") ? "-" : "";
    const std::optional<std::string> value = token_value(token_);
    if (!value) throw syntax_error();
    advance();
    return sign + *value;
  }

  // {CONTROL QUERY DEFAULT | CQD} name {'value' | RESET}
  SetStatement read_default() {
    SetStatement statement{SetStatement::Action::Reset, take_name(), {}};
    while (accept(".")) statement.name += '.' + take_name();
    statement.query_default = true;
    if (!accept("reset")) {
      statement.action = SetStatement::Action::Set;
      statement.values = {take_value()};
    }
    return finish(statement);
  }

  // SET QUERY_BAND = {'pairs' | NONE} [UPDATE] FOR {SESSION | TRANSACTION}
  std::optional<SetStatement> read_band() {
    if (!accept("=")) return std::nullopt;
    SetStatement statement{SetStatement::Action::Set, "query_band", {accept("none") ? "" : take_value()}};
    if (at_end_of_statement()) return std::nullopt;
    SetStatement::Band& band = statement.band.emplace(SetStatement::Band{});
    band.update = accept("update");
    expect("for");
    band.for_transaction = accept("transaction");
    if (!band.for_transaction) expect("session");
    return finish(statement);
  }

  Lexer lexer_;
  Token token_;
};

}  // namespace

std::vector<Statement> take_extension_statements(std::string& text) {
  std::vector<Statement> statements;
  for (ExtensionReader reader(text); reader.token().kind != TokenKind::End; reader.advance()) {
    const std::size_t offset = reader.token().offset;
    if (const std::optional<SetStatement> set = reader.read()) {
      statements.push_back({*set, offset, reader.token().offset - offset});
    }
    if (text.find(';', reader.token().offset) == std::string::npos) break;
    while (!reader.at_end_of_statement()) reader.advance();
  }
  for (const Statement& statement : statements) std::fill_n(&text[statement.offset], statement.length, ' ');
  return statements;
}

}  // namespace sluice
