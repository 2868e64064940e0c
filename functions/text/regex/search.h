#pragma once

#include <cstdint>
#include <string_view>

#include "functions/text/regex/automaton.h"
#include "functions/text/regex/syntax.h"

namespace sluice::regex {

class Program;

// The matches of one pattern in one text. Each thread keeps its latest patterns compiled, and has one Search at a time.
class Search {
 public:
  enum class Detail : std::uint8_t { Extent, Groups };

  Search(std::string_view pattern, const Options& options, std::string_view text, const Cancellation* cancellation);

  bool matches();
  void skip_characters(std::size_t count);
  // Finds the next match that does not overlap the last.
  bool next(Detail detail);

  std::size_t group_count() const;
  // Group 0 is the whole match. One that took no part, or that the pattern lacks, has a null data().
  std::string_view group(std::size_t number) const;
  std::size_t start_of(std::size_t number) const { return group(number).data() - subject_.text.data(); }
  std::size_t end_of(std::size_t number) const { return start_of(number) + group(number).size(); }

 private:
  Program& program_;
  Subject subject_;
  std::size_t position_ = 0;
};

}  // namespace sluice::regex
