#pragma once

#include <bitset>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/type.h"

namespace sluice::regex {

// The characters that a text may hold, and the rules for their classes and cases.
struct Alphabet {
  char32_t last;
  Collation collation;
};

class CharacterSet {
 public:
  struct Range {
    char32_t first;
    char32_t last;
  };

  // alpha, digit, word and so on.
  static std::optional<CharacterSet> named(std::string_view name, Alphabet alphabet);

  void add(char32_t first, char32_t last) { ranges_.push_back({first, last}); }
  void add(const CharacterSet& other) { ranges_.insert(ranges_.end(), other.ranges_.begin(), other.ranges_.end()); }
  // Sorts the ranges and drops what the alphabet lacks. The members below need that done.
  CharacterSet finished(Alphabet alphabet) const;
  CharacterSet complement(Alphabet alphabet) const;

  std::span<const Range> ranges() const { return ranges_; }
  bool contains(char32_t character) const {
    return character < ascii_.size() ? ascii_[character] : ranges_contain(character);
  }

 private:
  bool ranges_contain(char32_t character) const;

  std::vector<Range> ranges_;
  std::bitset<128> ascii_;
};

}  // namespace sluice::regex
