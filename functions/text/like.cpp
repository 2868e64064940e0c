#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <optional>
#include <span>

#include "core/collation.h"
#include "core/error.h"
#include "core/text/utf8.h"
#include "functions/kernel/prepared.h"
#include "functions/kernel/row_kernel.h"
#include "functions/text/bytes.h"
#include "functions/text/call_collation.h"
#include "functions/text/families.h"
#include "functions/text/similar.h"

namespace sluice {
namespace {

using namespace types;
using std::string_view;

// A pattern, cut at each % into segments that match a fixed number of characters. It points into the pattern's text,
// and seldom allocates, since each row may have its own.
class LikePattern {
 public:
  LikePattern(string_view pattern, Unit unit) : unit_(unit) {
    const auto is_special = [](char byte) { return byte == '%' || byte == '_' || byte == '\\'; };
    for (const char* next = pattern.begin(); next != pattern.end();) {
      const char* start = next++;
      if (*start == '%') {
        end_segment();
      } else if (*start == '_') {
        add_wildcard();
      } else if (*start == '\\' && next == pattern.end()) {
        // PostgreSQL complains only of a text that gets as far as the last escape character.
        ends_with_escape_ = true;
        add_wildcard();
        end_segment();
      } else {
        if (*start == '\\') start = next++;
        next = std::find_if(next, pattern.end(), is_special);
        pieces_.push_back({{start, next}});
      }
    }
    end_segment();
  }

  bool matches(string_view text) const {
    if (!take_prefix(segment_at(0), text)) return false;
    const std::size_t last = bounds_.size() - 2;
    if (last == 0) return text.empty();
    if (!take_suffix(segment_at(last), text)) return false;
    for (std::size_t i = 1; i < last; ++i) {
      if (!take_through(segment_at(i), text)) return false;
    }
    if (!ends_with_escape_) return true;
    throw SqlError(SqlState::InvalidEscapeSequence, "LIKE pattern must not end with escape character");
  }

 private:
  struct Piece {
    string_view literal;
    std::size_t wildcards = 0;  // after the literal
  };
  using Segment = std::span<const Piece>;

  Segment segment_at(std::size_t index) const {
    return {pieces_.data() + bounds_[index], pieces_.data() + bounds_[index + 1]};
  }
  void end_segment() { bounds_.push_back(pieces_.size()); }

  void add_wildcard() {
    if (pieces_.size() == bounds_.back()) pieces_.emplace_back();
    ++pieces_.back().wildcards;
  }

  void drop_first(string_view& text) const { text.remove_prefix(unit_ == Unit::Byte ? 1 : character_bytes(text[0])); }

  bool take_prefix(Segment segment, string_view& text) const {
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

  bool take_suffix(Segment segment, string_view& text) const {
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
  bool take_through(Segment segment, string_view& text) const {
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
  absl::InlinedVector<Piece, 4> pieces_;
  absl::InlinedVector<std::size_t, 6> bounds_ = {0};  // of the segments, in pieces_
  bool ends_with_escape_ = false;
};

enum class Letters : bool { Exact, AnyCase };

Vector match_like(const KernelCall& call, Letters letters, bool wanted) {
  require_deterministic(call, letters == Letters::AnyCase ? "ILIKE" : "LIKE");
  const Vector& texts = call.arguments[0];
  const Unit unit = texts.type().is(TypeId::Bytea) ? Unit::Byte : Unit::Character;
  const Collation collation = collation_of(call);
  std::string lowered_pattern;
  std::string lowered_text;
  const auto folded = [&](string_view text, std::string& lowered) -> string_view {
    if (letters == Letters::Exact) return text;
    lowered.clear();
    change_case(text, LetterCase::Lower, collation, lowered);
    return lowered;
  };
  return map_prepared(
      call, 1, [&](string_view pattern) { return LikePattern(folded(pattern, lowered_pattern), unit); },
      [&](const LikePattern& pattern, std::size_t row, Arena&) {
        return pattern.matches(folded(texts.get<string_view>(row), lowered_text)) == wanted;
      });
}

Vector like(const KernelCall& call) { return match_like(call, Letters::Exact, /*wanted=*/true); }
Vector not_like(const KernelCall& call) { return match_like(call, Letters::Exact, /*wanted=*/false); }
Vector ilike(const KernelCall& call) { return match_like(call, Letters::AnyCase, /*wanted=*/true); }
Vector not_ilike(const KernelCall& call) { return match_like(call, Letters::AnyCase, /*wanted=*/false); }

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

std::optional<string_view> similar_escape(const Row& row) {
  if (row.is_null(0)) return std::nullopt;
  return similar_to_regex(row.text(0), row.size() == 1 || row.is_null(1) ? "\\" : row.text(1), row.arena);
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
    {"like", {Bytea, Bytea}, Bool, Immutable, like},
    {"notlike", {Text, Text}, Bool, Immutable, not_like},
    {"notlike", {Bytea, Bytea}, Bool, Immutable, not_like},
    {"like_escape", {Text, Text}, Text, Immutable, vectorise<like_escape>},
    {"like_escape", {Bytea, Bytea}, Bytea, Immutable, vectorise<like_escape>},
    {"similar_to_escape", {Text}, Text, Immutable, strict_rows<similar_escape>},
    {"similar_to_escape", {Text, Text}, Text, Immutable, strict_rows<similar_escape>},
    {"similar_escape", {Text, Text}, Text, Immutable, all_rows<similar_escape>, SeesNulls},
};

}  // namespace

Family like_family() { return {"LIKE and SIMILAR TO", kFunctions}; }

}  // namespace sluice
