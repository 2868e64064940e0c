#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "algebra/hints.h"
#include "sql/hints.h"

namespace sluice {

// A FROM item's name, or a bracketed list of such.
struct NameTree {
  std::string name;
  std::vector<NameTree> parts = {};
};

// Where a hint's comment stands. Offsets count from the start of the whole text.
struct HintPlace {
  enum class Kind : std::uint8_t { Attached, Start, AfterSelect, Elsewhere };

  Kind kind = Kind::Attached;
  bool before_from_item = false;
  bool before_subquery = false;
  // What follows: the first target after SELECT, or else a name or all that a pair of brackets holds.
  std::size_t begin = 0;
  std::size_t end = 0;
};

// A hint whose spelling and place have been checked, and whose targets are still to be found.
struct WrittenHint {
  Hint hint;
  HintPlace place;
  std::vector<NameTree> names = {};  // with none, its target is what follows it
};

// The hints of the /*+ */ comments in `statement`, which stands at `offset` in the whole text.
WrittenHints read_hints(std::string_view statement, std::size_t offset);

// The hints that the inside of one comment holds.
std::vector<WrittenHint> parse_hints(std::string_view text, const HintPlace& place);

bool applies_to_subquery(HintKind kind);
void check_hint_count(std::size_t hints);

}  // namespace sluice
