#include "functions/text/similar.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

// Follows a bracket expression to its end, through inner classes and past a leading ].
class BracketTracker {
 public:
  bool inside() const { return depth_ > 0; }

  void open() {
    depth_ = 1;
    place_ = Place::Start;
  }

  void pass_escape() { place_ = Place::Body; }

  void pass(char byte) {
    if (byte == ']' && place_ == Place::Body) --depth_;
    if (byte == '[') ++depth_;
    place_ = byte == '^' && place_ == Place::Start ? Place::AfterCaret : Place::Body;
  }

 private:
  enum class Place { Start, AfterCaret, Body };

  int depth_ = 0;
  Place place_ = Place::Start;
};

std::string_view translated(std::string_view character) {
  constexpr std::pair<char, std::string_view> kChanges[] = {{'%', ".*"},  {'_', "."},   {'(', "(?:"}, {'\\', "\\\\"},
                                                            {'.', "\\."}, {'^', "\\^"}, {'$', "\\$"}};
  for (const auto& [from, to] : kChanges) {
    if (character[0] == from) return to;
  }
  return character;
}

// The part before the group matches as little as it can, and the group as much.
std::string_view separator(int number) {
  if (number <= 2) return number == 1 ? "){1,1}?(" : "){1,1}(?:";
  throw SqlError(SqlState::InvalidUseOfEscapeCharacter,
                 "SQL regular expression may not contain more than two escape-double-quote separators");
}

}  // namespace

void check_escape_string(std::size_t characters) {
  if (characters <= 1) return;
  throw SqlError(SqlState::InvalidEscapeSequence, "invalid escape string")
      .with_hint("Escape string must be empty or one character.");
}

std::string similar_to_regex(std::string_view pattern, std::string_view escape) {
  check_escape_string(count_characters(escape));
  std::string out;
  out.reserve(2 * pattern.size() + 8);
  out += "^(?:";
  BracketTracker bracket;
  int separators = 0;
  for (bool after_escape = false; !pattern.empty();) {
    const auto is_plain = [&](char byte) {
      return (absl::ascii_isalnum(byte) || byte == ' ') && !escape.starts_with(byte);
    };
    if (!after_escape && !bracket.inside() && is_plain(pattern[0])) {
      const std::string_view plain(pattern.begin(), std::find_if_not(pattern.begin(), pattern.end(), is_plain));
      out += plain;
      pattern.remove_prefix(plain.size());
      continue;
    }
    const std::string_view character = pattern.substr(0, character_bytes(pattern[0]));
    pattern.remove_prefix(character.size());
    if (std::exchange(after_escape, false)) {
      out +=
          character == "\"" && !bracket.inside() ? std::string(separator(++separators)) : '\\' + std::string(character);
      bracket.pass_escape();
    } else if (character == escape) {
      after_escape = true;
    } else if (bracket.inside()) {
      out += character == "\\" ? "\\\\" : character;
      bracket.pass(character[0]);
    } else {
      if (character == "[") bracket.open();
      out += translated(character);
    }
  }
  out += ")$";
  return out;
}

}  // namespace sluice
