#include "sql/parsing/extensions.h"

#include <algorithm>
#include <optional>

#include "core/text/ascii.h"
#include "sql/parsing/lexer.h"
#include "sql/parsing/model_reader.h"

namespace sluice {
namespace {

class ExtensionReader {
 public:
  explicit ExtensionReader(std::string_view text) : text_(text), lexer_(text), token_(lexer_.next_code()) {}

  const Token& token() const { return token_; }
  bool at_end_of_statement() const { return token_.kind == TokenKind::End || token_.is(";"); }
  void advance() { token_ = lexer_.next_code(); }

  // nullopt, with some tokens consumed, when the statement is one for PostgreSQL's grammar.
  std::optional<StatementBody> read() {
    if (token_.is("create") || token_.is("drop")) return read_mask();
    return read_set();
  }

 private:
  std::optional<SetStatement> read_set() {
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

  template <class Read = SetStatement>
  Read finish(Read statement) const {
    if (!at_end_of_statement()) throw syntax_error();
    return statement;
  }

  std::string take_name() {
    if (token_.kind != TokenKind::Word) throw syntax_error();
    std::string name = ascii_lower(token_.text);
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

  std::vector<std::string> take_names(std::string_view separator) {
    std::vector<std::string> names;
    do {
      if (!token_.is_name()) throw syntax_error();
      names.push_back(take_value());
    } while (accept(separator));
    return names;
  }

  // CREATE [OR REPLACE] MASK ON table (column) [TO roles] [EXCEPT roles] USING (expression)
  // DROP MASK [IF EXISTS] ON table (column)
  std::optional<ModelStatement> read_mask() {
    DefineMask mask{take_name() == "create" ? Verb::Create : Verb::Drop};
    mask.lenient = mask.verb == Verb::Create && accept("or") && accept("replace");
    if (!accept("mask")) return std::nullopt;
    if (mask.verb == Verb::Drop && accept("if")) {
      expect("exists");
      mask.lenient = true;
    }
    expect("on");
    mask.table = qualified_name(take_names("."));
    expect("(");
    mask.column = pg::dotted(take_names("."));
    expect(")");
    if (mask.verb == Verb::Drop) return finish(model_statement("DROP MASK", std::move(mask)));
    if (accept("to")) mask.roles = take_names(",");
    if (accept("except")) mask.except = take_names(",");
    expect("using");
    if (!token_.is("(")) throw syntax_error();
    const std::size_t begin = token_.end();
    token_ = lexer_.skip_brackets();
    mask.expression = {std::string(text_.substr(begin, token_.offset - begin)), static_cast<int>(begin)};
    expect(")");
    return finish(model_statement("CREATE MASK", std::move(mask)));
  }

  std::string_view text_;
  Lexer lexer_;
  Token token_;
};

}  // namespace

std::vector<Statement> take_extension_statements(std::string& text) {
  std::vector<Statement> statements;
  for (ExtensionReader reader(text); reader.token().kind != TokenKind::End; reader.advance()) {
    const std::size_t offset = reader.token().offset;
    if (const std::optional<StatementBody> body = reader.read()) {
      statements.push_back({*body, offset, reader.token().offset - offset});
    }
    if (text.find(';', reader.token().offset) == std::string::npos) break;
    while (!reader.at_end_of_statement()) reader.advance();
  }
  for (const Statement& statement : statements) std::fill_n(&text[statement.offset], statement.length, ' ');
  return statements;
}

}  // namespace sluice
