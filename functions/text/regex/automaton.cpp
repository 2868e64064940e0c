#include "functions/text/regex/automaton.h"

#include <algorithm>
#include <utility>

#include "core/text/characters.h"
#include "core/text/strings.h"
#include "core/text/utf8.h"

namespace sluice::regex {
namespace {

using Kind = Node::Kind;

constexpr std::size_t kMaxWork = 500'000;
// These two bound the depth of recursion.
constexpr std::size_t kMaxSequencedParts = 2000;
constexpr int kMaxCopyNesting = 8;

// No match of `node` has more bytes.
std::size_t longest_match(const Node& node) {
  if (node.kind == Kind::Set) return 4;
  std::size_t bytes = 0;
  for (const Node& child : node.children) bytes += longest_match(child);
  return node.max == kUnbounded ? kMaxValueBytes : std::min(bytes * node.max, kMaxValueBytes);
}

}  // namespace

Automaton::Automaton(const Syntax& syntax)
    : collation_(syntax.options.collation), groups_(syntax.groups + 1), states_(1), root_{} {
  note_groups(syntax.root);
  root_ = compile_part(syntax.root, 0);
}

void Automaton::note_groups(const Node& node) {
  if (node.kind == Kind::Group) groups_[node.group] = &node;
  for (const Node& child : node.children) note_groups(child);
}

StateIndex Automaton::add(const Node* test, StateIndex next, StateIndex other) {
  states_.push_back({test, next, other});
  return static_cast<StateIndex>(states_.size() - 1);
}

// Builds from the end backwards: returns the entry of states that lead to `next`.
StateIndex Automaton::compile(const Node& node, StateIndex next) {
  if (++work_ > kMaxWork) throw too_complex();
  switch (node.kind) {
    case Kind::Set: return add(&node, next);
    case Kind::Assert: return copies_ > 0 ? next : add(&node, next);
    case Kind::Group:
    case Kind::Sequence:
      for (auto child = node.children.rbegin(); child != node.children.rend(); ++child) next = compile(*child, next);
      return next;
    case Kind::Alternatives: {
      StateIndex entry = 0;
      for (const Node& child : node.children) entry = add(nullptr, compile(child, next), entry);
      return entry;
    }
    case Kind::Repeat: return compile_repeat(node.children[0], node.min, node.max, next);
    case Kind::BackReference: {
      if (groups_[node.group] == nullptr) return 0;
      if (++copies_ > kMaxCopyNesting) throw too_complex();
      const StateIndex entry = compile_repeat(*groups_[node.group], node.min, node.max, next);
      --copies_;
      return entry;
    }
    case Kind::Lookaround: break;
  }
  if (copies_ > 0) return next;
  const StateIndex exit = add(nullptr, 0);
  const Fragment inner{compile(node.children[0], exit), exit};
  const StateIndex entry = add(&node, next);
  states_[entry].inner = inner;
  return entry;
}

StateIndex Automaton::compile_repeat(const Node& body, int min, int max, StateIndex next) {
  StateIndex entry = next;
  if (max == kUnbounded) {
    const StateIndex loop = add(nullptr, 0, next);
    const StateIndex again = compile(body, loop);
    states_[loop].next = again;
    entry = min-- > 0 ? again : loop;
  }
  for (int optional = max - std::max(min, 0); optional > 0; --optional)
    entry = add(nullptr, compile(body, entry), next);
  for (; min > 0; --min) entry = compile(body, entry);
  return entry;
}

Part Automaton::compile_part(const Node& node, StateIndex next) {
  if (++work_ > kMaxWork) throw too_complex();
  const StateIndex exit = add(nullptr, next);
  Part part{Part::Kind::Plain, {exit, exit}, node.traits, &node};
  if (!node.traits.involves_groups() || node.kind == Kind::BackReference) {
    if (node.kind == Kind::BackReference) part.kind = Part::Kind::BackReference;
    part.fragment.entry = compile(node, exit);
  } else if (node.kind == Kind::Sequence) {
    compile_sequence(part);
  } else if (node.kind == Kind::Repeat) {
    compile_iteration(part);
  } else {
    part.kind = node.kind == Kind::Group ? Part::Kind::Group : Part::Kind::Alternatives;
    part.fragment.entry = 0;
    for (const Node& child : node.children) {
      part.children.push_back(compile_part(child, exit));
      part.fragment.entry = add(nullptr, part.children.back().fragment.entry, part.fragment.entry);
    }
  }
  return part;
}

// Neighbours that have no groups and agree in their preference take their share of a match together.
void Automaton::compile_sequence(Part& part) {
  struct Run {
    std::size_t first;
    std::size_t end;
    Traits traits;
  };
  const std::vector<Node>& nodes = part.node->children;
  std::vector<Run> runs;
  bool open = false;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    Traits joined = open ? runs.back().traits : Traits{};
    joined.append(nodes[i].traits);
    const bool alone = joined.is_mixed() || joined.involves_groups();
    if (open && !alone) {
      runs.back() = {runs.back().first, i + 1, joined};
    } else {
      runs.push_back({i, i + 1, nodes[i].traits});
    }
    open = !alone;
  }
  if ((sequenced_parts_ += runs.size()) > kMaxSequencedParts) throw too_complex();

  part.kind = Part::Kind::Sequence;
  StateIndex& entry = part.fragment.entry;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    Part child = compile_part(nodes[run->end - 1], entry);
    for (std::size_t i = run->end - 1; i > run->first; --i) {
      child.fragment.entry = compile(nodes[i - 1], child.fragment.entry);
    }
    child.traits = run->traits;
    entry = child.fragment.entry;
    part.children.push_back(std::move(child));
  }
  std::reverse(part.children.begin(), part.children.end());
}

void Automaton::compile_iteration(Part& part) {
  const Node& node = *part.node;
  const Node& body = node.children[0];
  if (node.min == 0 || (body.traits.has_back_reference && node.max != 1)) {
    part.kind = Part::Kind::Iteration;
    part.fragment.entry = compile(node, part.fragment.exit);
    part.children.push_back(compile_part(body, 0));
    return;
  }
  // Only the last round sets groups, so x{m,n} is x{m-1,n-1} and then x.
  Part last = compile_part(body, part.fragment.exit);
  const StateIndex middle = add(nullptr, last.fragment.entry);
  part.kind = Part::Kind::Sequence;
  part.fragment.entry = compile_repeat(body, node.min - 1, node.max == kUnbounded ? kUnbounded : node.max - 1, middle);
  part.children.push_back({Part::Kind::Plain, {part.fragment.entry, middle}, Traits::of(node.traits.preference)});
  part.children.push_back(std::move(last));
}

std::optional<std::size_t> Automaton::find_end(Fragment fragment, const Subject& subject, std::size_t start,
                                               EndRange range, Preference preference, std::size_t depth) {
  if (subject.cancellation != nullptr) subject.cancellation->check();
  if (depth == lists_.size()) lists_.emplace_back();
  Lists& lists = lists_[depth];
  lists.pending.assign(1, fragment.entry);
  std::optional<std::size_t> end;
  for (std::size_t position = start; position <= range.high && !lists.pending.empty();) {
    if (follow_empty_moves(lists, fragment.exit, subject, position, depth) && position >= range.low) {
      end = position;
      if (preference == Preference::Shorter) break;
    }
    if (position == range.high) break;
    const char32_t character = next_character(subject.text, position);
    for (const StateIndex index : lists.waiting) {
      if (states_[index].test->set.contains(character)) lists.pending.push_back(states_[index].next);
    }
  }
  return end;
}

// Moves from the pending states to those that wait for a character. Returns whether `exit` was on the way.
bool Automaton::follow_empty_moves(Lists& lists, StateIndex exit, const Subject& subject, std::size_t position,
                                   std::size_t depth) {
  constexpr std::uint64_t kVisitsPerCheck = 1024;
  const std::uint64_t visit = ++visits_;
  if (visit % kVisitsPerCheck == 0 && subject.cancellation != nullptr) subject.cancellation->check();
  lists.waiting.clear();
  while (!lists.pending.empty()) {
    StateIndex index = lists.pending.back();
    lists.pending.pop_back();
    for (; std::exchange(states_[index].visit, visit) != visit && index != exit; index = states_[index].next) {
      const State& state = states_[index];
      if (state.test == nullptr) {
        if (state.other != 0) lists.pending.push_back(state.other);
      } else if (state.test->kind == Kind::Set) {
        lists.waiting.push_back(index);
        break;
      } else if (state.test->kind == Kind::Assert ? !holds(state.test->assertion, subject.text, position)
                                                  : !looks_around(state, subject, position, depth + 1)) {
        break;
      }
    }
  }
  return states_[exit].visit == visit;
}

bool Automaton::looks_around(const State& state, const Subject& subject, std::size_t position, std::size_t depth) {
  const Node& node = *state.test;
  const EndRange ends{position, node.behind ? position : subject.text.size()};
  const std::size_t earliest = node.behind ? position - std::min(position, longest_match(node)) : position;
  for (std::size_t start = position + 1; start-- > earliest;) {
    if (start < position && is_continuation_byte(subject.text[start])) continue;
    if (find_end(state.inner, subject, start, ends, Preference::Shorter, depth)) return !node.negated;
  }
  return node.negated;
}

bool Automaton::holds(Assertion assertion, std::string_view text, std::size_t position) const {
  const auto is_word_at = [&](std::size_t start) {
    return start < text.size() &&
           (text[start] == '_' || is_in_class(next_character(text, start), CharacterClass::Alnum, collation_));
  };
  const auto after_word = [&] { return position > 0 && is_word_at(clip_to_bytes(text, position - 1).size()); };
  switch (assertion) {
    case Assertion::TextStart: return position == 0;
    case Assertion::TextEnd: return position == text.size();
    case Assertion::LineStart: return position == 0 || text[position - 1] == '\n';
    case Assertion::LineEnd: return position == text.size() || text[position] == '\n';
    case Assertion::WordStart: return !after_word() && is_word_at(position);
    case Assertion::WordEnd: return after_word() && !is_word_at(position);
    case Assertion::WordBoundary: return after_word() != is_word_at(position);
    case Assertion::NotWordBoundary: break;
  }
  return after_word() == is_word_at(position);
}

}  // namespace sluice::regex
