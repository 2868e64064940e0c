// CREATE VIEW and CREATE MATERIALIZED VIEW, whose queries are kept as text.

#include <absl/strings/str_join.h>

#include <utility>

#include "core/text/identifier.h"
#include "sql/parsing/lexer.h"
#include "sql/parsing/model_reader.h"

namespace sluice {
namespace {

// What follows the view's name, columns and options, up to any WITH [NO] DATA.
SqlText query_text(WrittenStatement written, const PgQuery__RangeVar& name, bool materialized) {
  const std::size_t start = static_cast<std::size_t>(name.location) - written.offset;
  const std::string_view text = written.text.substr(start);
  Lexer lexer(text);
  Token previous = lexer.next_code();
  Token token = lexer.next_code();
  for (; token.kind != TokenKind::End && (!token.is("as") || previous.is(".")); token = lexer.next_code())
    previous = token.is("(") ? lexer.skip_brackets() : token;

  std::vector<Token> tokens;
  for (token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (tokens.empty() || token.kind != TokenKind::Comment) tokens.push_back(token);
  }
  const auto from_end = [&](std::size_t place, std::string_view word) {
    return tokens.size() > place && tokens[tokens.size() - place].is(word);
  };
  if (materialized && from_end(1, "data") && (from_end(2, "with") || (from_end(2, "no") && from_end(3, "with"))))
    tokens.resize(tokens.size() - (from_end(2, "no") ? 3 : 2));
  const std::size_t begin = tokens.front().offset;
  return {std::string(text.substr(begin, tokens.back().end() - begin)), name.location + static_cast<int>(begin)};
}

bool is_recursive(WrittenStatement written) {
  Lexer lexer(written.text);
  Token token = lexer.next_code();
  while (!token.is("view") && !token.is("recursive")) token = lexer.next_code();
  return token.is("recursive");
}

}  // namespace

ModelStatement read_view(const PgQuery__ViewStmt& node, WrittenStatement written) {
  if (*node.view->relpersistence == 't') throw unsupported("a temporary view");
  if (node.with_check_option != PG_QUERY__VIEW_CHECK_OPTION__NO_CHECK_OPTION) throw unsupported("WITH CHECK OPTION");
  CreateView view{.name = pg::table_name(*node.view),
                  .query = query_text(written, *node.view, /*materialized=*/false),
                  .columns = pg::names_of({node.aliases, node.n_aliases}),
                  .options = read_changes({node.options, node.n_options}),
                  .replace = node.replace != 0};
  if (is_recursive(written)) {
    const std::string columns = absl::StrJoin(
        view.columns, ", ", [](std::string* out, const std::string& name) { *out += quote_identifier(name); });
    const std::string name = quote_identifier(view.name.name);
    const std::string head = fmt::format("WITH RECURSIVE {}({}) AS (", name, columns);
    view.query = {fmt::format("{}{}) SELECT {} FROM {}", head, view.query.text, columns, name),
                  view.query.offset - static_cast<int>(head.size())};
  }
  return model_statement("CREATE VIEW", std::move(view));
}

ModelStatement read_materialized_view(const PgQuery__CreateTableAsStmt& node, WrittenStatement written) {
  const PgQuery__IntoClause& into = *node.into;
  if (pg::given(into.access_method) || pg::given(into.table_space_name))
    throw unsupported("an access method or tablespace");
  return model_statement("CREATE MATERIALIZED VIEW",
                         CreateView{.name = pg::table_name(*into.rel),
                                    .query = query_text(written, *into.rel, /*materialized=*/true),
                                    .columns = pg::names_of({into.col_names, into.n_col_names}),
                                    .options = read_changes({into.options, into.n_options}),
                                    .materialized = true,
                                    .populate = into.skip_data == 0,
                                    .if_not_exists = node.if_not_exists != 0});
}

}  // namespace sluice
