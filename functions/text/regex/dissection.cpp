#include "functions/text/regex/dissection.h"

#include <algorithm>
#include <unordered_set>

#include "core/text/characters.h"
#include "core/text/utf8.h"
#include "functions/kernel/charged_list.h"

namespace sluice::regex {
namespace {

// The ends of a part's matches from one start, best first.
struct Candidates {
  const Part* part;
  std::size_t start;
  EndRange left;
  std::size_t end = 0;  // the current one
};

class Dissection {
 public:
  Dissection(Automaton& automaton, const Options& options, const Subject& subject, std::span<std::string_view> groups)
      : automaton_(automaton), options_(options), subject_(subject), groups_(groups) {}

  bool advance(Candidates& candidates) {
    EndRange& left = candidates.left;
    if (left.low > left.high) return false;
    const Preference preference = candidates.part->traits.preference;
    const auto end = automaton_.find_end(candidates.part->fragment, subject_, candidates.start, left, preference);
    if (!end) return false;
    candidates.end = *end;
    if (preference == Preference::Shorter) {
      left.low = *end + 1;
    } else {
      left = *end == 0 ? EndRange{1, 0} : EndRange{left.low, *end - 1};
    }
    return true;
  }

  // The part's fragment matches from `start` to `end`. Only a back reference can make this fail.
  bool dissect(const Part& part, std::size_t start, std::size_t end) {
    switch (part.kind) {
      case Part::Kind::Plain: return true;
      case Part::Kind::Sequence: return dissect_sequence(part.children, part.fragment.exit, start, end);
      case Part::Kind::Iteration: return dissect_iteration(part, start, end);
      case Part::Kind::BackReference: return repeats_group(*part.node, slice(start, end));
      case Part::Kind::Alternatives:
        return std::any_of(part.children.begin(), part.children.end(), [&](const Part& branch) {
          return spans(branch.fragment, start, end) && dissect(branch, start, end);
        });
      case Part::Kind::Group: break;
    }
    if (!dissect(part.children[0], start, end)) return false;
    groups_[part.node->group] = slice(start, end);
    return true;
  }

 private:
  std::string_view slice(std::size_t start, std::size_t end) const { return subject_.text.substr(start, end - start); }

  bool spans(Fragment fragment, std::size_t start, std::size_t end) {
    return automaton_.find_end(fragment, subject_, start, {end, end}, Preference::Longer).has_value();
  }

  void forget_groups(const Part& part) {
    if (part.kind == Part::Kind::Group) groups_[part.node->group] = {};
    for (const Part& child : part.children) forget_groups(child);
  }

  bool dissect_sequence(std::span<const Part> parts, StateIndex exit, std::size_t start, std::size_t end) {
    if (parts.size() == 1) return dissect(parts[0], start, end);
    const Fragment rest{parts[1].fragment.entry, exit};
    const auto divides_at = [&](std::size_t middle) {
      if (!dissect(parts[0], start, middle)) return false;
      if (dissect_sequence(parts.subspan(1), exit, middle, end)) return true;
      forget_groups(parts[0]);
      return false;
    };
    Candidates best{parts.data(), start, {start, end}};
    if (!advance(best)) return false;
    if (spans(rest, best.end, end) && divides_at(best.end)) return true;

    // Trying the others one by one would read the text again for each.
    const Positions head_ends = automaton_.all_ends(parts[0].fragment, subject_, {start, start}, end);
    const Positions rest_starts = automaton_.all_starts(rest, subject_, start, {end, end});
    const bool shortest_first = parts[0].traits.preference == Preference::Shorter;
    for (std::size_t i = 0; i <= end - start; ++i) {
      const std::size_t length = shortest_first ? i : end - start - i;
      if (head_ends[length] && rest_starts[length] && start + length != best.end && divides_at(start + length))
        return true;
    }
    return false;
  }

  // Groups keep what the last round gave them.
  bool dissect_rounds(const Part& body, std::span<const Candidates> rounds) {
    if (!body.traits.has_back_reference) rounds = rounds.last(1);
    const bool matched = std::all_of(rounds.begin(), rounds.end(), [&](const Candidates& round) {
      forget_groups(body);
      return dissect(body, round.start, round.end);
    });
    if (!matched) forget_groups(body);
    return matched;
  }

  bool dissect_iteration(const Part& part, std::size_t start, std::size_t end) {
    const Part& body = part.children[0];
    const bool may_be_skipped = part.node->min == 0 && start == end;
    if (may_be_skipped && body.traits.preference == Preference::Shorter) return true;
    const std::size_t least = std::max(part.node->min, 1);
    const auto most = static_cast<std::size_t>(part.node->max);
    // Where no count or back reference tells two ways to one place apart, it is tried once.
    const bool memoryless = part.node->max == kUnbounded && !body.traits.has_back_reference;
    std::unordered_set<std::size_t> dead_ends;
    ChargedList<Candidates> rounds;
    const auto start_round = [&](std::size_t from) {
      // A round may be empty only when the least count cannot be reached otherwise.
      const std::size_t number = rounds.size() + 1;
      const bool may_be_empty = from == end || (number < least && least - number >= count_characters(slice(from, end)));
      rounds.push_back({&body, from, {number == most ? end : from + (may_be_empty ? 0 : 1), end}});
    };
    for (start_round(start); !rounds.empty();) {
      if (!advance(rounds.back())) {
        if (memoryless) dead_ends.insert(rounds.back().start);
        rounds.pop_back();
      } else if (rounds.back().end == end && rounds.size() >= least) {
        if (dissect_rounds(body, rounds)) return true;
      } else if (!dead_ends.contains(rounds.back().end)) {
        start_round(rounds.back().end);
      }
    }
    return may_be_skipped;
  }

  bool take_copy(std::string_view original, std::string_view text, std::size_t& position) const {
    for (std::size_t index = 0; index < original.size();) {
      if (position == text.size()) return false;
      const char32_t wanted = next_character(original, index);
      const char32_t found = next_character(text, position);
      if (wanted == found) continue;
      if (!options_.ignore_case || lower_case(wanted, options_.collation) != lower_case(found, options_.collation)) {
        return false;
      }
    }
    return true;
  }

  bool repeats_group(const Node& reference, std::string_view text) const {
    const std::string_view original = groups_[reference.group];
    if (original.empty()) return original.data() != nullptr && text.empty();
    int copies = 0;
    for (std::size_t position = 0; position < text.size(); ++copies) {
      if (!take_copy(original, text, position)) return false;
    }
    return copies >= reference.min && (reference.max == kUnbounded || copies <= reference.max);
  }

  Automaton& automaton_;
  const Options& options_;
  const Subject& subject_;
  std::span<std::string_view> groups_;
};

}  // namespace

bool match_at(Automaton& automaton, const Options& options, const Subject& subject, std::size_t start, EndRange ends,
              std::span<std::string_view> groups) {
  Dissection dissection(automaton, options, subject, groups);
  for (Candidates whole{&automaton.root(), start, ends}; dissection.advance(whole);) {
    std::fill(groups.begin(), groups.end(), std::string_view());
    groups[0] = subject.text.substr(start, whole.end - start);
    if (groups.size() == 1 || dissection.dissect(automaton.root(), start, whole.end)) return true;
  }
  return false;
}

}  // namespace sluice::regex
