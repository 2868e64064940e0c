#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "core/cancellation.h"
#include "core/memory.h"
#include "functions/text/regex/syntax.h"

namespace sluice::regex {

using StateIndex = std::uint32_t;

// The states from `entry` on, up to but without `exit`.
struct Fragment {
  StateIndex entry;
  StateIndex exit;
};

// A piece of the pattern whose extent within a match has to be settled, because groups lie in it or next to it.
struct Part {
  enum class Kind : std::uint8_t { Plain, Sequence, Alternatives, Iteration, Group, BackReference };

  Kind kind;
  Fragment fragment;
  Traits traits;
  const Node* node = nullptr;
  std::vector<Part> children{};
};

using Positions = std::vector<bool>;  // by byte, from some first position

struct Subject {
  std::string_view text;
  const Cancellation* cancellation;
  mutable std::map<const Node*, Positions>
      lookarounds{};              // where each one that has been settled for all the text matches
  mutable MemoryCharge charge{};  // for those
};

// Where a match may end, as byte positions.
struct EndRange {
  std::size_t low;
  std::size_t high;
};

// A nondeterministic automaton, any fragment of which can be run by itself. A back reference matches whatever its
// group could, and is checked afterwards.
class Automaton {
 public:
  explicit Automaton(const Syntax& syntax);  // which must outlive it

  const Part& root() const { return root_; }

  // The last position in `range`, or the first if that is preferred, at which a match from `start` ends.
  std::optional<std::size_t> find_end(Fragment fragment, const Subject& subject, std::size_t start, EndRange range,
                                      Preference preference, std::size_t depth = 0);
  // From `starts.low` on, where a match ends that starts in `starts`, and at `last` at the latest.
  Positions all_ends(Fragment fragment, const Subject& subject, EndRange starts, std::size_t last,
                     std::size_t depth = 0);
  // From `first` on, where a match starts that ends in `ends`. It runs backwards.
  Positions all_starts(Fragment fragment, const Subject& subject, std::size_t first, EndRange ends,
                       std::size_t depth = 0);

 private:
  struct State {
    const Node* test = nullptr;  // a Set, Assert or Lookaround to pass on the way to `next`
    StateIndex next = 0;
    StateIndex other = 0;   // a second way on from a state with no test; 0 is none
    Fragment inner{};       // of a Lookaround
    std::size_t reach = 0;  // of a Lookaround: no match of it has more bytes
    std::uint64_t visit = 0;
  };
  struct Lists {
    std::vector<StateIndex> pending;
    std::vector<StateIndex> waiting;
  };

  StateIndex add(const Node* test, StateIndex next, StateIndex other = 0);
  StateIndex compile(const Node& node, StateIndex next);
  StateIndex compile_repeat(const Node& body, int min, int max, StateIndex next);
  Part compile_part(const Node& node, StateIndex next);
  void compile_sequence(Part& part);
  void compile_iteration(Part& part);
  void note_groups(const Node& node);

  Lists& lists_at(std::size_t depth);
  std::uint64_t start_visit(const Subject& subject);
  void take_character(Lists& lists, std::string_view text, std::size_t& position) const;
  bool follow_empty_moves_back(Lists& lists, Fragment fragment, const Subject& subject, std::size_t position,
                               std::size_t depth);
  bool passes(const State& state, const Subject& subject, std::size_t position, std::size_t depth);
  bool follow_empty_moves(Lists& lists, StateIndex exit, const Subject& subject, std::size_t position,
                          std::size_t depth);
  bool looks_around(const State& state, const Subject& subject, std::size_t position, std::size_t depth);
  bool holds(Assertion assertion, std::string_view text, std::size_t position) const;

  Collation collation_;
  std::vector<const Node*> groups_;
  std::vector<State> states_;
  std::vector<std::vector<StateIndex>> predecessors_;  // by state; made by the first run backwards
  std::size_t work_ = 0;                               // nodes compiled
  std::size_t sequenced_parts_ = 0;
  int copies_ = 0;  // groups being compiled in the place of a back reference
  std::uint64_t visits_ = 0;
  std::deque<Lists> lists_;  // by depth of lookaround
  Part root_;
};

}  // namespace sluice::regex
