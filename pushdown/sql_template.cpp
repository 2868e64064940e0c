#include "pushdown/sql_template.h"

#include <absl/strings/numbers.h>
#include <re2/re2.h>

#include <algorithm>

namespace sluice::pushdown {
namespace {

// An argument, a cast of one, or a single function call.
bool is_self_contained(std::string_view text) {
  static const RE2 kArgument(R"(\{\d\}(::[\w{}]+)?)");
  static const RE2 kCall(R"([\w.{}]*\(.*\))");
  if (RE2::FullMatch(text, kArgument)) return true;
  if (!RE2::FullMatch(text, kCall)) return false;
  int depth = 0;
  for (const char c : text.substr(0, text.size() - 1)) {
    if (c == '(') ++depth;
    if (c == ')' && --depth == 0) return false;
  }
  return true;
}

}  // namespace

SqlTemplate::SqlTemplate(std::string_view text) : self_contained_(is_self_contained(text)) {
  static const RE2 kNextPlaceholder(R"((?s)(.*?)\{([a-z_]+|\d)\})");
  re2::StringPiece rest(text);
  std::string before;
  std::string name;
  while (RE2::Consume(&rest, kNextPlaceholder, &before, &name)) {
    if (!before.empty()) pieces_.push_back({Piece::Kind::Text, before});
    std::size_t argument = 0;
    const bool numbered = absl::SimpleAtoi(name, &argument);
    pieces_.push_back({numbered ? Piece::Kind::Argument : Piece::Kind::Name, name, argument});
  }
  if (!rest.empty()) pieces_.push_back({Piece::Kind::Text, std::string(rest)});
}

bool SqlTemplate::is_identity() const {
  return pieces_.size() == 1 && pieces_[0].kind == Piece::Kind::Argument && pieces_[0].argument == 0;
}

std::size_t SqlTemplate::arity() const {
  std::size_t arity = 0;
  for (const Piece& piece : pieces_) {
    if (piece.kind == Piece::Kind::Argument) arity = std::max(arity, piece.argument + 1);
  }
  return arity;
}

std::vector<std::string_view> SqlTemplate::names() const {
  std::vector<std::string_view> names;
  for (const Piece& piece : pieces_) {
    if (piece.kind == Piece::Kind::Name) names.emplace_back(piece.text);
  }
  return names;
}

bool SqlTemplate::uses(std::string_view name) const {
  return std::ranges::any_of(pieces_,
                             [&](const Piece& piece) { return piece.kind == Piece::Kind::Name && piece.text == name; });
}

std::string SqlTemplate::fill(std::span<const std::string> arguments, const Lookup& lookup) const {
  std::string sql;
  for (const Piece& piece : pieces_) {
    switch (piece.kind) {
      case Piece::Kind::Text: sql += piece.text; break;
      case Piece::Kind::Argument: sql += arguments[piece.argument]; break;
      case Piece::Kind::Name: sql += lookup(piece.text); break;
    }
  }
  return sql;
}

std::string SqlTemplate::term(std::span<const std::string> arguments, const Lookup& lookup) const {
  return self_contained_ ? fill(arguments, lookup) : '(' + fill(arguments, lookup) + ')';
}

}  // namespace sluice::pushdown
