// RE2 finds where a match starts, and for most patterns also its end and its groups. The automaton settles what RE2
// lacks (lookaround, back references) or would decide otherwise than PostgreSQL.

#include "functions/text/regex/search.h"

#include <re2/re2.h>

#include <algorithm>
#include <list>
#include <memory>
#include <string>

#include "core/text/characters.h"
#include "core/text/utf8.h"
#include "functions/text/regex/dissection.h"

namespace sluice::regex {
namespace {

using Kind = Node::Kind;

constexpr char32_t kLastAscii = 0x7F;

// Whether only single characters repeat, with no alternatives. If all quantifiers also agree in their preference, one
// match has every part end latest (or earliest), so that Perl's rule and PostgreSQL's choose alike.
bool is_straight(const Node& node) {
  if (node.kind == Kind::Repeat) return node.children[0].kind == Kind::Set;
  return node.kind != Kind::Alternatives && std::all_of(node.children.begin(), node.children.end(), is_straight);
}

// Writes the pattern for RE2. What RE2 lacks is left out, so that it matches more.
struct Re2Writer {
  bool ascii;
  bool with_groups;
  std::string out{};
  bool exact = true;

  void write_set(const CharacterSet& set) {
    out += '[';
    if (set.ranges().empty()) out += R"(^\s\S)";
    for (const CharacterSet::Range range : set.ranges()) {
      out += fmt::format(R"(\x{{{:x}}}-\x{{{:x}}})", std::uint32_t{range.first}, std::uint32_t{range.last});
    }
    out += ']';
  }

  void write_assertion(Assertion assertion) {
    constexpr std::string_view kSpellings[] = {"\\A", "\\z", "(?m:^)", "(?m:$)", "\\b", "\\b", "\\b", "\\B"};
    const bool left_out = assertion >= Assertion::WordStart && !ascii;  // RE2's words are ASCII
    if (left_out || assertion == Assertion::WordStart || assertion == Assertion::WordEnd) exact = false;
    if (!left_out) out += kSpellings[static_cast<std::size_t>(assertion)];
  }

  void write(const Node& node) {
    if (node.kind == Kind::Set) {
      write_set(node.set);
    } else if (node.kind == Kind::Assert) {
      write_assertion(node.assertion);
    } else if (node.kind == Kind::Lookaround || node.kind == Kind::BackReference) {
      exact = false;
      if (node.kind == Kind::BackReference) out += "(?s:.*?)";
    } else {
      write_parent(node);
    }
  }

  void write_parent(const Node& node) {
    out += node.kind == Kind::Group && with_groups ? "(" : "(?:";
    for (const Node& child : node.children) {
      if (node.kind == Kind::Alternatives && &child != node.children.data()) out += '|';
      write(child);
    }
    out += ')';
    if (node.kind != Kind::Repeat) return;
    out += node.max == kUnbounded ? fmt::format("{{{},}}", node.min) : fmt::format("{{{},{}}}", node.min, node.max);
    if (node.traits.preference == Preference::Shorter) out += '?';
  }
};

}  // namespace

// A pattern compiled for ASCII texts, which is much quicker where it has classes, or for any.
class Program {
 public:
  Program(std::string_view pattern, const Options& options, bool ascii)
      : syntax_(parse(pattern, options, ascii ? kLastAscii : kLastCharacter)), groups_(syntax_.groups + 1) {
    const Traits& traits = syntax_.root.traits;
    const bool straight = is_straight(syntax_.root) && !traits.is_mixed();
    Re2Writer writer{ascii, straight};
    writer.write(syntax_.root);
    const bool longest = writer.exact && !straight && traits.preference != Preference::Shorter;
    RE2::Options re2_options(RE2::Quiet);
    re2_options.set_encoding(ascii ? RE2::Options::EncodingLatin1 : RE2::Options::EncodingUTF8);
    re2_options.set_longest_match(longest);
    re2_ = std::make_unique<RE2>(writer.out, re2_options);
    if (!re2_->ok() || !writer.exact) return;
    trust_ = longest ? Trust::Extent : Trust::Start;
    if (straight) trust_ = Trust::Groups;
  }

  std::span<const std::string_view> groups() const { return groups_; }

  bool matches(const Subject& subject) {
    if (trust_ == Trust::Nothing) return find(subject, 0, Search::Detail::Extent);
    return run_re2(subject.text, 0, 0);
  }

  bool find(const Subject& subject, std::size_t from, Search::Detail detail) {
    const std::string_view text = subject.text;
    const bool needs_groups = detail == Search::Detail::Groups || syntax_.root.traits.has_back_reference;
    const std::span<std::string_view> wanted(groups_.data(), needs_groups ? groups_.size() : 1);
    if (trust_ == Trust::Groups || (trust_ == Trust::Extent && wanted.size() == 1)) {
      return run_re2(text, from, wanted.size());
    }
    while (true) {
      EndRange ends{from, text.size()};
      if (re2_->ok()) {
        if (!run_re2(text, from, 1)) return false;
        from = groups_[0].data() - text.data();
        if (trust_ == Trust::Extent) ends = {from + groups_[0].size(), from + groups_[0].size()};
      }
      if (!automaton_) automaton_ = std::make_unique<Automaton>(syntax_);
      if (match_at(*automaton_, syntax_.options, subject, from, ends, wanted)) return true;
      if (from == text.size()) return false;
      from += character_bytes(text[from]);
    }
  }

 private:
  // How much of RE2's answer is PostgreSQL's.
  enum class Trust : std::uint8_t { Nothing, Start, Extent, Groups };

  bool run_re2(std::string_view text, std::size_t from, std::size_t groups) {
    pieces_.resize(groups);
    if (!re2_->Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED, pieces_.data(),
                     static_cast<int>(groups))) {
      return false;
    }
    for (std::size_t i = 0; i < groups; ++i) groups_[i] = {pieces_[i].data(), pieces_[i].size()};
    return true;
  }

  Syntax syntax_;
  std::unique_ptr<RE2> re2_;  // not ok() for a pattern past its limits
  Trust trust_ = Trust::Nothing;
  std::unique_ptr<Automaton> automaton_;
  std::vector<std::string_view> groups_;
  std::vector<re2::StringPiece> pieces_;
};

namespace {

Program& program_for(std::string_view pattern, const Options& options, bool ascii) {
  struct Entry {
    std::string pattern;
    Options options;
    bool ascii;
    std::unique_ptr<Program> program;
  };
  constexpr std::size_t kKeptPrograms = 32;
  thread_local std::list<Entry> latest;
  const auto found = std::find_if(latest.begin(), latest.end(), [&](const Entry& entry) {
    return entry.ascii == ascii && entry.pattern == pattern && entry.options == options;
  });
  if (found != latest.end()) {
    latest.splice(latest.begin(), latest, found);
  } else {
    latest.push_front({std::string(pattern), options, ascii, std::make_unique<Program>(pattern, options, ascii)});
    if (latest.size() > kKeptPrograms) latest.pop_back();
  }
  return *latest.front().program;
}

}  // namespace

Search::Search(std::string_view pattern, const Options& options, std::string_view text,
               const Cancellation* cancellation)
    : program_(program_for(pattern, options, is_ascii(text))), subject_{text.empty() ? "" : text, cancellation} {}

bool Search::matches() { return program_.matches(subject_); }

void Search::skip_characters(std::size_t count) {
  const std::string_view skipped = first_characters(subject_.text, count);
  position_ = skipped.size() + (count_characters(skipped) < count ? 1 : 0);
}

bool Search::next(Detail detail) {
  const std::string_view text = subject_.text;
  check_cancelled(subject_.cancellation);
  if (position_ > text.size() || !program_.find(subject_, position_, detail)) return false;
  position_ = end_of(0);
  if (group(0).empty()) position_ += position_ < text.size() ? character_bytes(text[position_]) : 1;
  return true;
}

std::size_t Search::group_count() const { return program_.groups().size() - 1; }

std::string_view Search::group(std::size_t number) const {
  return number <= group_count() ? program_.groups()[number] : std::string_view();
}

}  // namespace sluice::regex
