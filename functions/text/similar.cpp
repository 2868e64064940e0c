#include "functions/text/similar.h"

#include "core/error.h"
#include "core/text/strings.h"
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

// Empty for a character that means the same in both.
std::string_view translated(char byte) {
  switch (byte) {
    case '%': return ".*";
    case '_': return ".";
    case '(': return "(?:";
    case '\\': return "\\\\";
    case '.': return "\\.";
    case '^': return "\\^";
    case '$': return "\\$";
    default: return {};
  }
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

std::string_view similar_to_regex(std::string_view pattern, std::string_view escape, Arena& arena) {
  constexpr std::size_t kMostBytesPerByte = 3;
  constexpr std::size_t kFrameBytes = 24;  // the anchors and the two separators
  check_escape_string(count_characters(escape));
  char* const start = arena.allocate(kMostBytesPerByte * pattern.size() + kFrameBytes);
  char* end = start;
  const auto write = [&](std::string_view text) {
    for (const char byte : text) *end++ = byte;
  };
  write("^(?:");
  BracketTracker bracket;
  int separators = 0;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char byte = pattern[i];
    if (escape.starts_with(byte) && pattern.substr(i).starts_with(escape)) {
      i += escape.size();
      if (i == pattern.size()) break;
      const char escaped[] = {'\\', pattern[i]};
      write(pattern[i] == '"' && !bracket.inside() ? separator(++separators) : std::string_view(escaped, 2));
      bracket.pass_escape();
    } else if (bracket.inside()) {
      if (byte == '\\') *end++ = byte;
      *end++ = byte;
      bracket.pass(byte);
    } else if (const std::string_view other = translated(byte); !other.empty()) {
      write(other);
    } else {
      if (byte == '[') bracket.open();
      *end++ = byte;
    }
  }
  write(")$");
  check_value_size(end - start);
  return {start, end};
}

}  // namespace sluice
