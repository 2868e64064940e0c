#include "functions/text/regex/syntax.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>
#include <variant>

#include "core/text/characters.h"
#include "core/text/utf8.h"
#include "functions/text/regex/posix.h"

namespace sluice::regex {
namespace {

using Kind = Node::Kind;

constexpr int kMaxRepeat = 255;
constexpr int kMaxNesting = 200;
constexpr std::size_t kMaxRanges = 1'000'000;  // in all the sets of a pattern

SqlError invalid_escape() { return invalid_expression("invalid escape \\ sequence"); }
SqlError invalid_range() { return invalid_expression("invalid character range"); }
SqlError invalid_operand() { return invalid_expression("quantifier operand invalid"); }
SqlError unbalanced(std::string_view what) { return invalid_expression(fmt::format("{} not balanced", what)); }

Node parent_of(Kind kind, std::vector<Node> children, Preference preference = Preference::None) {
  Node node{kind, Traits::of(preference), std::move(children)};
  for (const Node& child : node.children) node.traits.append(child.traits);
  return node;
}

Node parent_of(Kind kind, Node child, Preference preference = Preference::None) {
  std::vector<Node> children;
  children.push_back(std::move(child));
  return parent_of(kind, std::move(children), preference);
}

Node assertion_node(Assertion assertion) { return {.kind = Kind::Assert, .assertion = assertion}; }

class Parser {
 public:
  Parser(std::string_view pattern, Options options, char32_t last_character)
      : rest_(pattern), options_(options), alphabet_{last_character, options.collation} {}

  Syntax run() {
    if (!options_.literal) parse_prefixes();
    if (!options_.literal && options_.form != Form::Advanced) {
      rest_ = rewritten_ = options_.form == Form::Basic ? from_basic_form(rest_) : from_extended_form(rest_);
    }
    Node root = options_.literal ? parse_literal() : parse_alternatives();
    if (!rest_.empty()) throw unbalanced("parentheses ()");
    return {std::move(root), closed_.size(), options_};
  }

 private:
  struct BackReference {
    std::size_t group;
  };
  using Escape = std::variant<char32_t, CharacterSet, Assertion, BackReference>;

  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  char32_t take() {
    std::size_t length = 0;
    const char32_t character = next_character(rest_, length);
    rest_.remove_prefix(length);
    return character;
  }

  bool at_digit() const { return !rest_.empty() && absl::ascii_isdigit(rest_[0]); }
  void skip_through(char last) { rest_.remove_prefix(std::min(rest_.find(last), rest_.size() - 1) + 1); }

  void skip_ignored() {
    while (!rest_.empty()) {
      std::size_t length = 0;
      if (rest_.starts_with("(?#")) {
        skip_through(')');
      } else if (options_.expanded && rest_[0] == '#') {
        skip_through('\n');
      } else if (options_.expanded &&
                 is_in_class(next_character(rest_, length), CharacterClass::Space, options_.collation)) {
        rest_.remove_prefix(length);
      } else {
        return;
      }
    }
  }

  void parse_prefixes() {
    options_.literal = accept("***=");
    if (options_.literal) return;
    if (accept("***:")) options_.form = Form::Advanced;
    if (options_.form != Form::Advanced || rest_.size() < 3 || !absl::ascii_isalpha(rest_[2]) || !accept("(?")) return;
    while (!accept(")")) {
      if (rest_.empty() || !options_.apply(rest_[0])) throw invalid_expression("invalid embedded option");
      rest_.remove_prefix(1);
    }
  }

  Node parse_literal() {
    std::vector<Node> characters;
    while (!rest_.empty()) characters.push_back(character_node(take()));
    return parent_of(Kind::Sequence, std::move(characters));
  }

  Node parse_alternatives() {
    std::vector<Node> branches;
    do {
      std::vector<Node> pieces;
      for (skip_ignored(); !rest_.empty() && rest_[0] != '|' && rest_[0] != ')'; skip_ignored()) {
        pieces.push_back(parse_piece());
      }
      branches.push_back(parent_of(Kind::Sequence, std::move(pieces)));
    } while (accept("|"));
    if (branches.size() == 1) return std::move(branches[0]);
    return parent_of(Kind::Alternatives, std::move(branches), Preference::Longer);
  }

  // A brace that no digit follows is an ordinary character.
  bool accept_bound_start() {
    const std::string_view start = rest_;
    if (!accept("{")) return false;
    skip_ignored();
    if (at_digit()) return true;
    rest_ = start;
    return false;
  }

  int parse_count() {
    int count = 0;
    for (; at_digit(); skip_ignored()) count = std::min(count * 10 + static_cast<int>(take() - '0'), kMaxRepeat + 1);
    return count;
  }

  struct Quantifier {
    int min;
    int max;
    bool has_preference = true;
  };

  std::optional<Quantifier> parse_quantifier() {
    skip_ignored();
    if (accept("*")) return Quantifier{0, kUnbounded};
    if (accept("+")) return Quantifier{1, kUnbounded};
    if (accept("?")) return Quantifier{0, 1};
    if (!accept_bound_start()) return std::nullopt;
    const int min = parse_count();
    Quantifier bounds{min, min, accept(",")};
    skip_ignored();
    if (bounds.has_preference) bounds.max = at_digit() ? parse_count() : kUnbounded;
    if (rest_.empty()) throw unbalanced("braces {}");
    if (!accept("}") || std::max(min, bounds.max) > kMaxRepeat || (bounds.max != kUnbounded && bounds.max < min)) {
      throw invalid_expression("invalid repetition count(s)");
    }
    return bounds;
  }

  Node parse_piece() {
    if (parse_quantifier()) throw invalid_operand();
    Node atom = parse_atom();
    if (atom.kind == Kind::Assert || atom.kind == Kind::Lookaround) return atom;
    const std::optional<Quantifier> quantifier = parse_quantifier();
    if (!quantifier) return atom;
    Preference preference = accept("?") ? Preference::Shorter : Preference::Longer;
    if (!quantifier->has_preference) preference = Preference::None;
    if (quantifier->max == 0) return {Kind::Sequence};
    if (atom.kind == Kind::BackReference) {
      atom.traits.append(Traits::of(preference));
    } else {
      atom = parent_of(Kind::Repeat, std::move(atom), preference);
    }
    atom.min = quantifier->min;
    atom.max = quantifier->max;
    return atom;
  }

  Node parse_atom() {
    if (accept("^")) return assertion_node(options_.anchors_at_newlines ? Assertion::LineStart : Assertion::TextStart);
    if (accept("$")) return assertion_node(options_.anchors_at_newlines ? Assertion::LineEnd : Assertion::TextEnd);
    if (accept("[[:<:]]")) return assertion_node(Assertion::WordStart);
    if (accept("[[:>:]]")) return assertion_node(Assertion::WordEnd);
    if (accept(".")) return set_node(all_but({}));
    if (accept("[")) return set_node(parse_bracket());
    if (accept("(")) return parse_parenthesised();
    if (!accept("\\")) return character_node(take());
    const Escape escape = parse_escape();
    if (const auto* character = std::get_if<char32_t>(&escape)) return character_node(*character);
    if (const auto* set = std::get_if<CharacterSet>(&escape)) return set_node(*set);
    if (const auto* assertion = std::get_if<Assertion>(&escape)) return assertion_node(*assertion);
    const std::size_t group = std::get<BackReference>(escape).group;
    if (lookarounds_ > 0 || group > closed_.size() || !closed_[group - 1]) {
      throw invalid_expression("invalid backreference number");
    }
    return {.kind = Kind::BackReference, .traits = {.has_back_reference = true}, .group = group};
  }

  Node parse_enclosed() {
    if (++nesting_ > kMaxNesting) throw too_complex();
    Node inner = parse_alternatives();
    --nesting_;
    if (!accept(")")) throw unbalanced("parentheses ()");
    return inner;
  }

  Node parse_parenthesised() {
    if (accept("?:") || (lookarounds_ > 0 && !rest_.starts_with('?'))) return parse_enclosed();
    if (accept("?")) return parse_lookaround();
    closed_.push_back(false);
    const std::size_t number = closed_.size();
    Node group = parent_of(Kind::Group, parse_enclosed());
    closed_[number - 1] = true;
    group.group = number;
    group.traits.has_group = true;
    return group;
  }

  Node parse_lookaround() {
    Node node{Kind::Lookaround};
    node.behind = accept("<");
    node.negated = accept("!");
    if (!node.negated && !accept("=")) throw invalid_operand();
    ++lookarounds_;
    node.children.push_back(parse_enclosed());
    --lookarounds_;
    return node;
  }

  char32_t parse_digits(int base, std::size_t least, std::size_t most) {
    constexpr std::uint64_t kLargest = 0x7FFFFFFE;
    std::uint64_t value = 0;
    std::size_t count = 0;
    for (; count < most && !rest_.empty(); ++count, rest_.remove_prefix(1)) {
      const int digit = hex_digit_value(rest_[0]);
      if (digit < 0 || digit >= base) break;
      value = std::min(value * base + digit, kLargest + 1);
    }
    if (count < least || (base == 16 && value > kLargest)) throw invalid_escape();
    return static_cast<char32_t>(value);
  }

  Escape parse_numbered_escape() {
    const std::string_view start = rest_;
    if (rest_[0] != '0') {
      const std::size_t number = parse_digits(10, 1, kMaxRepeat);
      if (rest_.size() + 1 == start.size() || number <= closed_.size()) return BackReference{number};
      rest_ = start;
    }
    return parse_digits(8, 1, rest_[0] <= '3' ? 3 : 2);
  }

  // After the backslash.
  Escape parse_escape() {
    if (rest_.empty()) throw invalid_escape();
    if (at_digit()) return parse_numbered_escape();
    if (!absl::ascii_isalpha(rest_[0])) return take();
    const auto letter = static_cast<char>(take());
    if (const std::size_t found = std::string_view("abBefnrtv").find(letter); found != std::string_view::npos) {
      return U"\a\b\\\033\f\n\r\t\v"[found];
    }
    switch (letter) {
      case 'd': return named_class("digit");
      case 's': return named_class("space");
      case 'w': return named_class("word");
      case 'D': return named_class("digit").complement(alphabet_);
      case 'S': return named_class("space").complement(alphabet_);
      case 'W': return named_class("word").complement(alphabet_);
      case 'A': return Assertion::TextStart;
      case 'Z': return Assertion::TextEnd;
      case 'm': return Assertion::WordStart;
      case 'M': return Assertion::WordEnd;
      case 'y': return Assertion::WordBoundary;
      case 'Y': return Assertion::NotWordBoundary;
      case 'u': return parse_digits(16, 4, 4);
      case 'U': return parse_digits(16, 8, 8);
      case 'x': return parse_digits(16, 1, kMaxRepeat);
      default: break;
    }
    if (letter != 'c' || rest_.empty()) throw invalid_escape();
    return static_cast<char32_t>(take() & 0x1FU);
  }

  CharacterSet named_class(std::string_view name) const {
    if (options_.ignore_case && (name == "lower" || name == "upper")) name = "alpha";
    if (std::optional<CharacterSet> members = CharacterSet::named(name, alphabet_)) return std::move(*members);
    throw invalid_expression("invalid character class");
  }

  // After [: or [. or [=
  std::string_view parse_bracket_name(std::string_view closer) {
    const std::string_view name = rest_.substr(0, rest_.find(closer));
    rest_.remove_prefix(name.size());
    if (!accept(closer)) throw unbalanced("brackets []");
    return name;
  }

  char32_t parse_collating_element(std::string_view closer) {
    const std::string_view name = parse_bracket_name(closer);
    std::size_t position = 0;
    if (count_characters(name) == 1) return next_character(name, position);
    if (const std::optional<char32_t> character = character_named(name)) return *character;
    throw invalid_expression("invalid collating element");
  }

  // A character, or a set that cannot bound a range.
  Escape parse_bracket_item() {
    if (rest_.empty()) throw unbalanced("brackets []");
    if (accept("[:")) return named_class(parse_bracket_name(":]"));
    if (accept("[=")) return cases_of(parse_collating_element("=]"));
    if (accept("[.")) return parse_collating_element(".]");
    if (!accept("\\")) return take();
    Escape escape = parse_escape();
    if (std::holds_alternative<Assertion>(escape) || std::holds_alternative<BackReference>(escape)) {
      throw invalid_escape();
    }
    return escape;
  }

  bool at_range_dash() const { return rest_.starts_with('-') && !rest_.starts_with("-]"); }

  // After the opening bracket.
  CharacterSet parse_bracket() {
    const bool negated = accept("^");
    CharacterSet members;
    for (bool first = true; first || !accept("]"); first = false) {
      if (!first && at_range_dash()) throw invalid_range();
      const Escape item = parse_bracket_item();
      const auto* start = std::get_if<char32_t>(&item);
      if (start == nullptr || !at_range_dash()) {
        members.add(start == nullptr ? std::get<CharacterSet>(item) : cases_of(*start));
      } else {
        accept("-");
        const Escape end_item = parse_bracket_item();
        const auto* end = std::get_if<char32_t>(&end_item);
        if (end == nullptr || *end < *start) throw invalid_range();
        *start == *end ? members.add(cases_of(*start)) : add_range(*start, *end, members);
      }
      if (members.ranges().size() > kMaxRanges) throw too_complex();
    }
    return negated ? all_but(std::move(members)) : members;
  }

  void add_range(char32_t first, char32_t last, CharacterSet& members) const {
    members.add(first, last);
    for (char32_t next = first; options_.ignore_case && next <= std::min(last, kLastCharacter); ++next) {
      for (const char32_t other : {lower_case(next, options_.collation), upper_case(next, options_.collation)}) {
        if (other < first || other > last) members.add(other, other);
      }
    }
  }

  CharacterSet cases_of(char32_t character) const {
    CharacterSet cases;
    for (const auto change : {lower_case, upper_case}) {
      const char32_t member = options_.ignore_case ? change(character, options_.collation) : character;
      cases.add(member, member);
    }
    return cases;
  }

  CharacterSet all_but(CharacterSet excluded) const {
    if (options_.dot_stops_at_newline) excluded.add('\n', '\n');
    return excluded.complement(alphabet_);
  }

  Node set_node(const CharacterSet& members) {
    constexpr std::size_t kRangesPerNode = 10;  // what a node itself weighs
    ranges_ += members.ranges().size() + kRangesPerNode;
    if (ranges_ > kMaxRanges) throw too_complex();
    return {.kind = Kind::Set, .set = members.finished(alphabet_)};
  }

  Node character_node(char32_t character) { return set_node(cases_of(character)); }

  std::string_view rest_;
  std::string rewritten_;
  Options options_;
  Alphabet alphabet_;
  std::vector<bool> closed_;  // by group
  int nesting_ = 0;
  int lookarounds_ = 0;
  std::size_t ranges_ = 0;
};

}  // namespace

bool Options::apply(char letter) {
  switch (letter) {
    case 'b':
    case 'e':
      form = letter == 'b' ? Form::Basic : Form::Extended;
      literal = false;
      return true;
    case 'c':
    case 'i': ignore_case = letter == 'i'; return true;
    case 'm':
    case 'n':
    case 'p':
    case 's':
    case 'w':
      dot_stops_at_newline = letter != 's' && letter != 'w';
      anchors_at_newlines = letter != 's' && letter != 'p';
      return true;
    case 'q': literal = true; return true;
    case 't':
    case 'x': expanded = letter == 'x'; return true;
    default: return false;
  }
}

void Traits::append(const Traits& next) {
  if (preference == Preference::None) preference = next.preference;
  has_longer |= next.has_longer;
  has_shorter |= next.has_shorter;
  has_group |= next.has_group;
  has_back_reference |= next.has_back_reference;
}

Syntax parse(std::string_view pattern, Options options, char32_t last_character) {
  constexpr std::size_t kMaxPatternBytes = 200'000;
  if (pattern.size() > kMaxPatternBytes) throw too_complex();
  if (options.literal && (options.expanded || options.dot_stops_at_newline || options.anchors_at_newlines)) {
    throw invalid_expression("invalid argument to regex function");
  }
  return Parser(pattern, options, last_character).run();
}

SqlError invalid_expression(std::string_view reason) {
  return {SqlState::InvalidRegularExpression, "invalid regular expression: {}", reason};
}

SqlError too_complex() { return invalid_expression("regular expression is too complex"); }

}  // namespace sluice::regex
