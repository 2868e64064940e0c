#include "functions/text/regex/character_set.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "core/collation.h"
#include "core/text/characters.h"

namespace sluice::regex {
namespace {

constexpr std::pair<std::string_view, CharacterClass> kLocaleClasses[] = {
    {"alnum", CharacterClass::Alnum}, {"alpha", CharacterClass::Alpha}, {"digit", CharacterClass::Digit},
    {"graph", CharacterClass::Graph}, {"lower", CharacterClass::Lower}, {"print", CharacterClass::Print},
    {"punct", CharacterClass::Punct}, {"space", CharacterClass::Space}, {"upper", CharacterClass::Upper},
    {"word", CharacterClass::Alnum},
};

// Pairs of first and last characters.
constexpr std::pair<std::string_view, std::u32string_view> kFixedClasses[] = {
    {"ascii", U"\x01\x7f"}, {"blank", U"\t\t  "}, {"cntrl", U"\x01\x1f\x7f\x9f"},
    {"xdigit", U"09afAF"},  {"word", U"__"},
};

// Asking about every character takes milliseconds, so it is done once.
const CharacterSet& members_of(CharacterClass group, Alphabet alphabet) {
  static std::mutex mutex;
  static std::map<std::tuple<CharacterClass, char32_t, Collation>, CharacterSet> known;
  const std::lock_guard lock(mutex);
  const std::tuple key(group, alphabet.last, is_icu(alphabet.collation) ? kCaseInsensitive : alphabet.collation);
  if (const auto found = known.find(key); found != known.end()) return found->second;
  CharacterSet members;
  for (char32_t next = 1; next <= alphabet.last; ++next) {
    const char32_t first = next;
    while (next <= alphabet.last && is_in_class(next, group, alphabet.collation)) ++next;
    if (next > first) members.add(first, next - 1);
  }
  return known[key] = members;
}

}  // namespace

std::optional<CharacterSet> CharacterSet::named(std::string_view name, Alphabet alphabet) {
  CharacterSet members;
  for (const auto& [known, group] : kLocaleClasses) {
    if (known == name) members.add(members_of(group, alphabet));
  }
  for (const auto& [known, bounds] : kFixedClasses) {
    for (std::size_t i = 0; known == name && i < bounds.size(); i += 2) members.add(bounds[i], bounds[i + 1]);
  }
  if (members.ranges_.empty()) return std::nullopt;
  return members.finished(alphabet);
}

CharacterSet CharacterSet::finished(Alphabet alphabet) const {
  std::vector<Range> sorted = ranges_;
  std::sort(sorted.begin(), sorted.end(), [](Range left, Range right) { return left.first < right.first; });
  CharacterSet result;
  for (Range range : sorted) {
    if (range.first > alphabet.last) break;
    range.last = std::min(range.last, alphabet.last);
    if (result.ranges_.empty() || range.first > result.ranges_.back().last + 1) result.ranges_.push_back(range);
    result.ranges_.back().last = std::max(result.ranges_.back().last, range.last);
    for (char32_t member = range.first; member <= range.last && member < ascii_.size(); ++member) {
      result.ascii_.set(member);
    }
  }
  return result;
}

CharacterSet CharacterSet::complement(Alphabet alphabet) const {
  CharacterSet result;
  char32_t next = 0;
  for (const Range range : finished(alphabet).ranges_) {
    if (range.first > next) result.add(next, range.first - 1);
    next = range.last + 1;
  }
  result.add(next, alphabet.last);
  return result.finished(alphabet);
}

bool CharacterSet::ranges_contain(char32_t character) const {
  const auto found =
      std::partition_point(ranges_.begin(), ranges_.end(), [&](Range range) { return range.last < character; });
  return found != ranges_.end() && found->first <= character;
}

}  // namespace sluice::regex
