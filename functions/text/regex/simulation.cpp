// Runs an automaton over a text, in all its possible states at once.

#include <algorithm>
#include <climits>
#include <utility>

#include "core/text/characters.h"
#include "core/text/strings.h"
#include "core/text/utf8.h"
#include "functions/text/regex/automaton.h"

namespace sluice::regex {

using Kind = Node::Kind;

std::optional<std::size_t> Automaton::find_end(Fragment fragment, const Subject& subject, std::size_t start,
                                               EndRange range, Preference preference, std::size_t depth) {
  Lists& lists = lists_at(depth);
  lists.pending.push_back(fragment.entry);
  std::optional<std::size_t> end;
  for (std::size_t position = start; position <= range.high && !lists.pending.empty();) {
    if (follow_empty_moves(lists, fragment.exit, subject, position, depth) && position >= range.low) {
      end = position;
      if (preference == Preference::Shorter) break;
    }
    if (position == range.high) break;
    take_character(lists, subject.text, position);
  }
  return end;
}

Positions Automaton::all_ends(Fragment fragment, const Subject& subject, EndRange starts, std::size_t last,
                              std::size_t depth) {
  Lists& lists = lists_at(depth);
  Positions ends(last - starts.low + 1);
  for (std::size_t position = starts.low; position <= last; take_character(lists, subject.text, position)) {
    if (position <= starts.high) lists.pending.push_back(fragment.entry);
    if (lists.pending.empty()) break;
    ends[position - starts.low] = follow_empty_moves(lists, fragment.exit, subject, position, depth);
    if (position == last) break;
  }
  return ends;
}

Positions Automaton::all_starts(Fragment fragment, const Subject& subject, std::size_t first, EndRange ends,
                                std::size_t depth) {
  if (predecessors_.empty()) {
    predecessors_.resize(states_.size());
    for (StateIndex index = 1; index < states_.size(); ++index) {
      for (const StateIndex next : {states_[index].next, states_[index].other}) {
        if (next != 0) predecessors_[next].push_back(index);
      }
    }
  }
  Lists& lists = lists_at(depth);
  Positions starts(ends.high - first + 1);
  for (std::size_t position = ends.high;;) {
    if (position >= ends.low) lists.pending.push_back(fragment.exit);
    if (lists.pending.empty()) return starts;
    starts[position - first] = follow_empty_moves_back(lists, fragment, subject, position, depth);
    if (position == first) return starts;
    position = clip_to_bytes(subject.text, position - 1).size();
    std::size_t ahead = position;
    const char32_t character = next_character(subject.text, ahead);
    for (const StateIndex index : lists.waiting) {
      if (states_[index].test->set.contains(character)) lists.pending.push_back(index);
    }
  }
}

Automaton::Lists& Automaton::lists_at(std::size_t depth) {
  if (depth == lists_.size()) lists_.emplace_back();
  lists_[depth].pending.clear();
  return lists_[depth];
}

std::uint64_t Automaton::start_visit(const Subject& subject) {
  constexpr std::uint64_t kVisitsPerCheck = 256;
  if (++visits_ % kVisitsPerCheck == 0) check_cancelled(subject.cancellation);
  return visits_;
}

void Automaton::take_character(Lists& lists, std::string_view text, std::size_t& position) const {
  const char32_t character = next_character(text, position);
  for (const StateIndex index : lists.waiting) {
    if (states_[index].test->set.contains(character)) lists.pending.push_back(states_[index].next);
  }
}

// Moves from the pending states to those that wait for a character. Returns whether `exit` was on the way.
bool Automaton::follow_empty_moves(Lists& lists, StateIndex exit, const Subject& subject, std::size_t position,
                                   std::size_t depth) {
  const std::uint64_t visit = start_visit(subject);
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
      } else if (!passes(state, subject, position, depth)) {
        break;
      }
    }
  }
  return states_[exit].visit == visit;
}

// The same against the direction of the moves. Returns whether the fragment's entry was on the way.
bool Automaton::follow_empty_moves_back(Lists& lists, Fragment fragment, const Subject& subject, std::size_t position,
                                        std::size_t depth) {
  const std::uint64_t visit = start_visit(subject);
  lists.waiting.clear();
  while (!lists.pending.empty()) {
    const StateIndex index = lists.pending.back();
    lists.pending.pop_back();
    if (std::exchange(states_[index].visit, visit) == visit) continue;
    for (const StateIndex before : predecessors_[index]) {
      if (before == fragment.exit) continue;
      const State& state = states_[before];
      if (state.test != nullptr && state.test->kind == Kind::Set) {
        lists.waiting.push_back(before);
      } else if (state.test == nullptr || passes(state, subject, position, depth)) {
        lists.pending.push_back(before);
      }
    }
  }
  return states_[fragment.entry].visit == visit;
}

bool Automaton::passes(const State& state, const Subject& subject, std::size_t position, std::size_t depth) {
  if (state.test->kind == Kind::Assert) return holds(state.test->assertion, subject.text, position);
  return looks_around(state, subject, position, depth + 1) != state.test->negated;
}

bool Automaton::looks_around(const State& state, const Subject& subject, std::size_t position, std::size_t depth) {
  const Node& node = *state.test;
  const std::size_t size = subject.text.size();
  // One of any length could read the whole text from each position, so it is settled for all of them in one run. A
  // lookahead at the start, where most are, may need no other.
  if (state.reach == kMaxValueBytes && position > 0) {
    Positions& known = subject.lookarounds[&node];
    if (known.empty()) {
      subject.charge.set(subject.lookarounds.size() * (size / CHAR_BIT));
      known = node.behind ? all_ends(state.inner, subject, {0, size}, size, depth)
                          : all_starts(state.inner, subject, 0, {0, size}, depth);
    }
    return known[position];
  }
  const EndRange ends{position, node.behind ? position : size};
  const std::size_t earliest = node.behind ? position - std::min(position, state.reach) : position;
  for (std::size_t start = position + 1; start-- > earliest;) {
    if (start < position && is_continuation_byte(subject.text[start])) continue;
    if (find_end(state.inner, subject, start, ends, Preference::Shorter, depth)) return true;
  }
  return false;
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
