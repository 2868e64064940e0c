#include <optional>

#include "core/collation.h"
#include "core/error.h"
#include "core/text/utf8.h"
#include "functions/kernel/row_kernel.h"
#include "functions/text/bytes.h"
#include "functions/text/call_collation.h"
#include "functions/text/families.h"
#include "functions/text/similar.h"

namespace sluice {
namespace {

using namespace types;
using std::string_view;

// A pattern, cut at each % into segments that match a fixed number of characters.
class LikePattern {
 public:
  LikePattern(string_view pattern, Unit unit) : unit_(unit), segments_(1) {
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] == '%') {
        segments_.emplace_back();
      } else if (pattern[i] == '_') {
        add_wildcard();
      } else if (pattern[i] != '\\' || ++i < pattern.size()) {
        add_literal(pattern[i]);
      } else {
        // PostgreSQL complains only of a text that gets as far as the last escape character.
        ends_with_escape_ = true;
        add_wildcard();
        segments_.emplace_back();
      }
    }
  }

  bool matches(string_view text) const {
    if (!take_prefix(segments_.front(), text)) return false;
    if (segments_.size() == 1) return text.empty();
    if (!take_suffix(segments_.back(), text)) return false;
    for (std::size_t i = 1; i + 1 < segments_.size(); ++i) {
      if (!take_through(segments_[i], text)) return false;
    }
    if (!ends_with_escape_) return true;
    throw SqlError(SqlState::InvalidEscapeSequence, "LIKE pattern must not end with escape character");
  }

 private:
  struct Piece {
    std::string literal;
    std::size_t wildcards = 0;  // after the literal
  };
  using Segment = std::vector<Piece>;

  void add_literal(char byte) {
    Segment& segment = segments_.back();
    if (segment.empty() || segment.back().wildcards > 0) segment.emplace_back();
    segment.back().literal += byte;
  }

  void add_wildcard() {
    if (segments_.back().empty()) segments_.back().emplace_back();
    ++segments_.back().back().wildcards;
  }

  void drop_first(string_view& text) const { text.remove_prefix(unit_ == Unit::Byte ? 1 : character_bytes(text[0])); }

  bool take_prefix(const Segment& segment, string_view& text) const {
    for (const Piece& piece : segment) {
      if (!text.starts_with(piece.literal)) return false;
      text.remove_prefix(piece.literal.size());
      for (std::size_t left = piece.wildcards; left > 0; --left) {
        if (text.empty()) return false;
        drop_first(text);
      }
    }
    return true;
  }

  bool take_suffix(const Segment& segment, string_view& text) const {
    for (auto piece = segment.rbegin(); piece != segment.rend(); ++piece) {
      for (std::size_t left = piece->wildcards; left > 0; --left) {
        if (text.empty()) return false;
        text = unit_ == Unit::Byte ? text.substr(0, text.size() - 1) : clip_to_bytes(text, text.size() - 1);
      }
      if (!text.ends_with(piece->literal)) return false;
      text.remove_suffix(piece->literal.size());
    }
    return true;
  }

  // Removes the first occurrence and what precedes it.
  bool take_through(const Segment& segment, string_view& text) const {
    if (segment.empty()) return true;
    const Piece& first = segment.front();
    for (;; drop_first(text)) {
      const std::size_t found = find_bytes(text, first.literal);
      if (found == kNotFound || text.empty()) return false;
      text.remove_prefix(found);
      if (string_view rest = text; take_prefix(segment, rest)) {
        text = rest;
        return true;
      }
    }
  }

  Unit unit_;
  std::vector<Segment> segments_;
  bool ends_with_escape_ = false;
};

Vector match_like(const KernelCall& call, bool negated, bool ignores_case) {
  require_deterministic(call, ignores_case ? "ILIKE" : "LIKE");
  const Vector& texts = call.arguments[0];
  const Vector& patterns = call.arguments[1];
  const Unit unit = texts.type().is(TypeId::Bytea) ? Unit::Byte : Unit::Character;
  const Collation collation = collation_of(call);
  std::string lowered;
  const auto folded = [&](string_view text) -> string_view {
    if (!ignores_case) return text;
    lowered.clear();
    change_case(text, LetterCase::Lower, collation, lowered);
    return lowered;
  };
  Vector result = strict_result(call);
  std::optional<LikePattern> pattern;
  string_view compiled;
  for (std::size_t row = 0; row < call.rows; ++row) {
    if (result.is_null(row)) continue;
    if (!pattern || (!patterns.is_constant() && patterns.get<string_view>(row) != compiled)) {
      compiled = patterns.get<string_view>(row);
      pattern.emplace(folded(compiled), unit);
    }
    result.values<std::int64_t>()[row] = pattern->matches(folded(texts.get<string_view>(row))) != negated ? 1 : 0;
  }
  return result;
}

Vector like(const KernelCall& call) { return match_like(call, false, false); }
Vector not_like(const KernelCall& call) { return match_like(call, true, false); }
Vector ilike(const KernelCall& call) { return match_like(call, false, true); }
Vector not_ilike(const KernelCall& call) { return match_like(call, true, true); }

// Rewrites a pattern so that its escape character is the backslash.
std::string like_escape(Scope& scope, string_view pattern, string_view escape) {
  check_escape_string(scope.argument_type(0).is(TypeId::Bytea) ? escape.size() : count_characters(escape));
  const bool is_plain = pattern.find('\\') == kNotFound && (escape.empty() || pattern.find(escape) == kNotFound);
  if (escape == "\\" || is_plain) return std::string(pattern);
  std::string out;
  for (bool after_escape = false; !pattern.empty();) {
    if (!after_escape && !escape.empty() && pattern.starts_with(escape)) {
      out += '\\';
      pattern.remove_prefix(escape.size());
      after_escape = true;
    } else {
      out.append(pattern[0] == '\\' && !after_escape ? 2 : 1, pattern[0]);
      pattern.remove_prefix(1);
      after_escape = false;
    }
  }
  return out;
}

std::optional<std::string> similar_escape(const Row& row) {
  if (row.is_null(0)) return std::nullopt;
  return similar_to_regex(row.text(0), row.size() == 1 || row.is_null(1) ? "\\" : row.text(1));
}

constexpr Function kFunctions[] = {
    {"~~", {Text, Text}, Bool, Immutable, like},
    {"~~", {Bpchar, Text}, Bool, Immutable, like},
    {"~~", {Name, Text}, Bool, Immutable, like},
    {"~~", {Bytea, Bytea}, Bool, Immutable, like},
    {"!~~", {Text, Text}, Bool, Immutable, not_like},
    {"!~~", {Bpchar, Text}, Bool, Immutable, not_like},
    {"!~~", {Name, Text}, Bool, Immutable, not_like},
    {"!~~", {Bytea, Bytea}, Bool, Immutable, not_like},
    {"~~*", {Text, Text}, Bool, Immutable, ilike},
    {"~~*", {Bpchar, Text}, Bool, Immutable, ilike},
    {"~~*", {Name, Text}, Bool, Immutable, ilike},
    {"!~~*", {Text, Text}, Bool, Immutable, not_ilike},
    {"!~~*", {Bpchar, Text}, Bool, Immutable, not_ilike},
    {"!~~*", {Name, Text}, Bool, Immutable, not_ilike},
    {"like", {Text, Text}, Bool, Immutable, like},
    {"notlike", {Text, Text}, Bool, Immutable, not_like},
    {"like_escape", {Text, Text}, Text, Immutable, vectorise<like_escape>},
    {"like_escape", {Bytea, Bytea}, Bytea, Immutable, vectorise<like_escape>},
    {"similar_to_escape", {Text}, Text, Immutable, strict_rows<similar_escape>},
    {"similar_to_escape", {Text, Text}, Text, Immutable, strict_rows<similar_escape>},
    {"similar_escape", {Text, Text}, Text, Immutable, all_rows<similar_escape>, SeesNulls},
};

}  // namespace

Family like_family() { return {"LIKE and SIMILAR TO", kFunctions}; }

}  // namespace sluice
