#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "functions/text/regex/character_set.h"

namespace sluice::regex {

enum class Form : std::uint8_t { Advanced, Extended, Basic };

struct Options {
  bool ignore_case = false;
  bool dot_stops_at_newline = false;
  bool anchors_at_newlines = false;
  bool expanded = false;
  bool literal = false;
  Collation collation = Collation::Default;
  Form form = Form::Advanced;

  // Applies one of PostgreSQL's option letters. False when there is no such letter.
  bool apply(char letter);
  bool operator==(const Options&) const = default;
};

enum class Assertion : std::uint8_t {
  TextStart,
  TextEnd,
  LineStart,
  LineEnd,
  WordStart,
  WordEnd,
  WordBoundary,
  NotWordBoundary,
};

enum class Preference : std::uint8_t { None, Longer, Shorter };

// What decides how a node shares a match with its neighbours.
struct Traits {
  Preference preference = Preference::None;  // the first that anything inside has
  bool has_longer = false;
  bool has_shorter = false;
  bool has_group = false;
  bool has_back_reference = false;

  static Traits of(Preference preference) {
    return {preference, preference == Preference::Longer, preference == Preference::Shorter};
  }
  void append(const Traits& next);
  bool is_mixed() const { return has_longer && has_shorter; }
  bool involves_groups() const { return has_group || has_back_reference; }
};

inline constexpr int kUnbounded = -1;

struct Node {
  enum class Kind : std::uint8_t { Set, Assert, Sequence, Alternatives, Repeat, Group, BackReference, Lookaround };

  Kind kind;
  Traits traits{};
  std::vector<Node> children{};
  CharacterSet set{};
  Assertion assertion{};
  int min = 1;  // of a Repeat or a BackReference
  int max = 1;
  std::size_t group = 0;  // from 1
  bool behind = false;    // of a Lookaround
  bool negated = false;
};

struct Syntax {
  Node root;
  std::size_t groups;
  Options options;  // with those that the pattern itself sets
};

// Parses an "advanced regular expression". Throws 2201B.
Syntax parse(std::string_view pattern, Options options, char32_t last_character);

SqlError invalid_expression(std::string_view reason);
SqlError too_complex();

}  // namespace sluice::regex
