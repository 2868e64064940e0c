#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sluice {

// A FROM item, a subquery, or a bracketed group of items, as a hint names it.
struct HintTarget {
  // The Scan::item of every table below it. Unlike plan nodes and columns, these outlast the rewrites.
  std::vector<std::uint32_t> tables;
  std::vector<HintTarget> parts = {};  // of a pair in JOIN_ORDER, or of a join under PRESERVE: its two sides
};

enum class HintKind : std::uint8_t {
  Set,         // `settings`
  JoinOrder,   // targets[0] is the tree
  Preserve,    // likewise, as written
  Replicated,  // targets[0] and targets[1] are the left and right input
  Partitioned,
  MakeDependent,  // targets[0], as for all below
  MakeIndependent,
  MakeNotDependent,
  Optional,
  NoUnnest,
  MergeJoin,
  DependentJoin,
  Cache,
  NoCache,
  Invalid,
};

struct Hint {
  HintKind kind = HintKind::Invalid;
  std::string text;          // as written: MAKEDEP(MAX:5000)
  std::string problem = {};  // why it is misspelt, misplaced or overruled by an earlier one; it is then not applied
  std::vector<HintTarget> targets = {};
  std::vector<std::pair<std::string, std::string>> settings = {};  // lower-case names, the last value of each
  std::optional<std::int64_t> amount = std::nullopt;               // MAKEDEP's MAX, CACHE's TTL
  bool ships_join = false;                                         // MAKEDEP(JOIN)
};

// What became of a hint in a plan.
struct HintOutcome {
  std::string text;
  std::string problem;  // empty when it was used
};

}  // namespace sluice
