#include "sql/parsing/written_hints.h"

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <utility>

#include "core/error.h"
#include "sql/parsing/lexer.h"

namespace sluice {
namespace {

using Place = HintPlace::Kind;

constexpr std::string_view kOpening = "/*+";

bool is_any(const Token& token, std::initializer_list<std::string_view> texts) {
  return std::ranges::any_of(texts, [&](std::string_view text) { return token.is(text); });
}

// The binder knows a query block by the position of its first target.
Token first_target(Lexer lexer) {
  Token token = lexer.next_code();
  if (is_any(token, {"all", "distinct"})) token = lexer.next_code();
  if (!token.is("on")) return token;
  lexer.next_code();
  lexer.skip_brackets();
  return lexer.next_code();
}

void find_what_follows(Lexer lexer, HintPlace& place) {
  Token token = lexer.next_code();
  while (is_any(token, {"lateral", "only", "not", "exists", "in", "any", "some", "all", "array"}))
    token = lexer.next_code();
  place.begin = token.offset;
  place.end = token.end();
  if (!token.is("(")) return;
  place.end = Lexer(lexer).skip_brackets().end();
  while (token.is("(")) token = lexer.next_code();
  place.before_subquery = token.starts_query();
}

// Follows the tokens of a statement, to tell where each of its comments stands.
class PlaceFinder {
 public:
  void pass(const Token& token) {
    if (previous_.kind == TokenKind::End && (token.starts_query() || token.is("("))) in_query_ = true;
    in_query_ = in_query_ || token.is("select");
    previous_ = token;
  }

  HintPlace place(const Lexer& rest, std::size_t offset) const {
    HintPlace place{in_query_ ? Place::Elsewhere : Place::Start};
    if (previous_.is("select")) {
      place.kind = Place::AfterSelect;
      place.begin = place.end = first_target(rest).offset;
    } else {
      place.before_from_item = is_any(previous_, {"from", "join", "lateral", ",", "("});
      find_what_follows(rest, place);
    }
    place.begin += offset;
    place.end += offset;
    return place;
  }

 private:
  Token previous_;
  bool in_query_ = false;  // past what wraps the query, such as EXPLAIN or DECLARE
};

bool is_usable_setting(const WrittenHint& written) {
  return written.hint.kind == HintKind::Set && written.hint.problem.empty();
}

}  // namespace

WrittenHints read_hints(std::string_view statement, std::size_t offset) {
  if (statement.find(kOpening) == std::string_view::npos) return nullptr;
  std::vector<WrittenHint> hints;
  std::size_t comments = 0;
  PlaceFinder finder;
  Lexer lexer(statement);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.kind != TokenKind::Comment) finder.pass(token);
    if (token.kind != TokenKind::Comment || !token.text.starts_with(kOpening)) continue;
    const bool settings_given = std::ranges::any_of(hints, is_usable_setting);
    const std::string_view inside = token.text.substr(kOpening.size(), token.text.size() - kOpening.size() - 2);
    for (WrittenHint& written : parse_hints(inside, finder.place(lexer, offset))) {
      if (settings_given && is_usable_setting(written)) written.hint.problem = "only the first comment with SET counts";
      hints.push_back(std::move(written));
    }
    check_hint_count(std::max(hints.size(), ++comments));
  }
  return hints.empty() ? nullptr : std::make_shared<const std::vector<WrittenHint>>(std::move(hints));
}

std::vector<std::pair<std::string, std::string>> hinted_settings(std::string_view statement,
                                                                 std::string_view attached) {
  std::vector<std::pair<std::string, std::string>> settings;
  const auto collect = [&](const std::vector<WrittenHint>& hints) {
    for (const WrittenHint& written : hints) {
      if (is_usable_setting(written))
        settings.insert(settings.end(), written.hint.settings.begin(), written.hint.settings.end());
    }
  };
  collect(parse_hints(attached, {}));
  if (const WrittenHints own = read_hints(statement, 0)) collect(*own);
  return settings;
}

void check_attached_hints(std::string_view attached) {
  for (const WrittenHint& written : parse_hints(attached, {})) {
    if (written.hint.problem.empty()) continue;
    throw SqlError(SqlState::SyntaxError, "invalid hint {}: {}", written.hint.text, written.hint.problem);
  }
}

}  // namespace sluice
