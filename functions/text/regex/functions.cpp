#include "core/text/utf8.h"
#include "functions/kernel/charged_list.h"
#include "functions/kernel/row_kernel.h"
#include "functions/text/bytes.h"
#include "functions/text/call_collation.h"
#include "functions/text/families.h"
#include "functions/text/regex/search.h"
#include "functions/text/similar.h"

namespace sluice {
namespace {

using namespace types;
using regex::Search;
using std::int64_t;
using std::string_view;
using Detail = Search::Detail;

struct Flags {
  regex::Options options;
  bool global = false;
};

Flags parse_flags(const Row& row, string_view letters) {
  require_deterministic(row.call, "regular expressions");
  Flags flags;
  flags.options.collation = collation_of(row.call);
  for (; !letters.empty(); letters.remove_prefix(1)) {
    if (letters[0] == 'g') {
      flags.global = true;
    } else if (!flags.options.apply(letters[0])) {
      throw SqlError(SqlState::InvalidParameterValue, "invalid regular expression option: \"{}\"",
                     first_characters(letters, 1));
    }
  }
  // PostgreSQL 15 takes the flag e for b, though not within a pattern.
  if (flags.options.form == regex::Form::Extended) flags.options.form = regex::Form::Basic;
  return flags;
}

// Every function has the text first and the pattern second.
Search search_with(const Row& row, const Flags& flags) {
  return {row.text(1), flags.options, row.text(0), row.call.context.cancellation};
}

Search search_for(string_view function, const Row& row, string_view letters) {
  const Flags flags = parse_flags(row, letters);
  if (!flags.global) return search_with(row, flags);
  throw SqlError(SqlState::InvalidParameterValue, "{}() does not support the \"global\" option", function);
}

int64_t parameter(const Row& row, std::size_t argument, string_view name, int64_t least, int64_t most = INT32_MAX) {
  const int64_t value = row.integer(argument, least);
  if (value >= least && value <= most) return value;
  throw SqlError(SqlState::InvalidParameterValue, "invalid value for parameter \"{}\": {}", name, value);
}

std::optional<string_view> group_text(const Search& search, std::size_t number) {
  if (search.group(number).data() == nullptr) return std::nullopt;
  return search.group(number);
}

bool matches(const Row& row) { return search_with(row, parse_flags(row, "")).matches(); }
bool matches_any_case(const Row& row) { return search_with(row, parse_flags(row, "i")).matches(); }
bool differs(const Row& row) { return !matches(row); }
bool differs_any_case(const Row& row) { return !matches_any_case(row); }

bool regexp_like(const Row& row) { return search_for("regexp_like", row, row.text(2)).matches(); }

// The first group, or the whole match if there are no groups.
std::optional<string_view> first_group(Search search) {
  if (!search.next(Detail::Groups)) return std::nullopt;
  return group_text(search, search.group_count() > 0 ? 1 : 0);
}

std::optional<string_view> substring(const Row& row) { return first_group(search_with(row, parse_flags(row, ""))); }

std::optional<string_view> substring_similar(const Row& row) {
  Arena scratch;
  const string_view pattern = similar_to_regex(row.text(1), row.text(2), scratch);
  return first_group({pattern, parse_flags(row, "").options, row.text(0), row.call.context.cancellation});
}

int64_t regexp_count(const Row& row) {
  const int64_t start = parameter(row, 2, "start", 1);
  Search search = search_for("regexp_count", row, row.text(3));
  search.skip_characters(start - 1);
  int64_t count = 0;
  while (search.next(Detail::Extent)) ++count;
  return count;
}

// The part of a text that regexp_instr() and regexp_substr() are asked for.
struct Target {
  int64_t start;
  int64_t match;  // from 1
  int64_t group;
};

Target target_of(const Row& row, std::size_t group_argument) {
  return {parameter(row, 2, "start", 1), parameter(row, 3, "n", 1), parameter(row, group_argument, "subexpr", 0)};
}

// Moves to the wanted match. Returns the number of the wanted group, if it matched.
std::optional<std::size_t> find_group(Search& search, Target target) {
  search.skip_characters(target.start - 1);
  const std::size_t number = target.group == 1 && search.group_count() == 0 ? 0 : target.group;
  for (int64_t left = target.match; left > 0; --left) {
    if (!search.next(number > 0 && left == 1 ? Detail::Groups : Detail::Extent)) return std::nullopt;
  }
  if (!group_text(search, number)) return std::nullopt;
  return number;
}

int64_t regexp_instr(const Row& row) {
  const bool wants_end = parameter(row, 4, "endoption", 0, 1) == 1;
  const Target target = target_of(row, 6);
  Search search = search_for("regexp_instr", row, row.text(5));
  const std::optional<std::size_t> group = find_group(search, target);
  if (!group) return 0;
  const std::size_t bytes = wants_end ? search.end_of(*group) : search.start_of(*group);
  return static_cast<int64_t>(count_characters(row.text(0).substr(0, bytes))) + 1;
}

std::optional<string_view> regexp_substr(const Row& row) {
  const Target target = target_of(row, 5);
  Search search = search_for("regexp_substr", row, row.text(4));
  const std::optional<std::size_t> group = find_group(search, target);
  return group ? group_text(search, *group) : std::nullopt;
}

string_view groups_as_array(const Search& search, Arena& arena) {
  ChargedList<Element> groups;
  groups.reserve(search.group_count());
  for (std::size_t number = search.group_count() > 0 ? 1 : 0; number <= search.group_count(); ++number) {
    groups.push_back(group_text(search, number) ? Datum::of(search.group(number)) : Element());
  }
  return make_array(arena, Text, groups);
}

std::optional<string_view> regexp_match(const Row& row) {
  Search search = search_for("regexp_match", row, row.text(2));
  if (!search.next(Detail::Groups)) return std::nullopt;
  return groups_as_array(search, row.arena);
}

void regexp_matches(const Row& row, std::span<VectorBuilder> out) {
  const Flags flags = parse_flags(row, row.text(2));
  for (Search search = search_with(row, flags); search.next(Detail::Groups);) {
    out[0].append_stored(Datum::of(groups_as_array(search, out[0].arena())));
    if (!flags.global) break;
  }
}

void append_replacement(string_view replacement, const Search& search, TextBuffer& out) {
  while (true) {
    const std::size_t slash = replacement.find('\\');
    out.append(replacement.substr(0, slash));
    out.check_size();
    if (slash == kNotFound) return;
    const char code = slash + 1 < replacement.size() ? replacement[slash + 1] : '\0';
    const bool names_group = code == '&' || (code >= '1' && code <= '9');
    out += names_group ? search.group(code == '&' ? 0 : code - '0') : "\\";
    replacement.remove_prefix(slash + (names_group || code == '\\' ? 2 : 1));
  }
}

// The forms are (text, pattern, replacement [, flags]) and (text, pattern, replacement, start [, n [, flags]]).
string_view regexp_replace(const Row& row) {
  const bool has_start = row.size() > 3 && is_integer(row.type(3));
  const int64_t start = has_start ? parameter(row, 3, "start", 1) : 1;
  const Flags flags = parse_flags(row, row.text(has_start ? 5 : 3));
  int64_t only = flags.global ? 0 : 1;
  if (row.size() > 4) only = parameter(row, 4, "n", 0);
  const string_view text = row.text(0);
  const string_view replacement = row.text(2);
  const Detail detail = replacement.find('\\') == kNotFound ? Detail::Extent : Detail::Groups;
  Search search = search_with(row, flags);
  search.skip_characters(start - 1);
  TextBuffer out;
  std::size_t copied = 0;
  for (int64_t number = 1; (only == 0 || number <= only) && search.next(detail); ++number) {
    if (number < only) continue;
    out += text.substr(copied, search.start_of(0) - copied);
    append_replacement(replacement, search, out);
    copied = search.end_of(0);
  }
  return out.empty() ? text.substr(copied) : join(row.arena, {out, text.substr(copied)});
}

ChargedList<Element> split(string_view function, const Row& row) {
  const string_view text = row.text(0);
  ChargedList<Element> pieces;
  std::size_t start = 0;
  for (Search search = search_for(function, row, row.text(2)); search.next(Detail::Extent);) {
    // An empty match splits nothing at either end, or right after another match.
    if (search.start_of(0) == text.size() || search.end_of(0) == start) continue;
    pieces.push_back(Datum::of(text.substr(start, search.start_of(0) - start)));
    start = search.end_of(0);
  }
  pieces.push_back(Datum::of(text.substr(start)));
  return pieces;
}

string_view split_to_array(const Row& row) { return make_array(row.arena, Text, split("regexp_split_to_array", row)); }

void split_to_table(const Row& row, std::span<VectorBuilder> out) {
  for (const Element& piece : split("regexp_split_to_table", row)) append_element(piece, out[0]);
}

constexpr Function kFunctions[] = {
    {"~", {Text, Text}, Bool, Immutable, strict_rows<matches>},
    {"~", {Bpchar, Text}, Bool, Immutable, strict_rows<matches>},
    {"~", {Name, Text}, Bool, Immutable, strict_rows<matches>},
    {"!~", {Text, Text}, Bool, Immutable, strict_rows<differs>},
    {"!~", {Bpchar, Text}, Bool, Immutable, strict_rows<differs>},
    {"!~", {Name, Text}, Bool, Immutable, strict_rows<differs>},
    {"~*", {Text, Text}, Bool, Immutable, strict_rows<matches_any_case>},
    {"~*", {Bpchar, Text}, Bool, Immutable, strict_rows<matches_any_case>},
    {"~*", {Name, Text}, Bool, Immutable, strict_rows<matches_any_case>},
    {"!~*", {Text, Text}, Bool, Immutable, strict_rows<differs_any_case>},
    {"!~*", {Bpchar, Text}, Bool, Immutable, strict_rows<differs_any_case>},
    {"!~*", {Name, Text}, Bool, Immutable, strict_rows<differs_any_case>},
    {"substring", {Text, Text}, Text, Immutable, strict_rows<substring>},
    {"substring", {Text, Text, Text}, Text, Immutable, strict_rows<substring_similar>},
    {"regexp_like", {Text, Text}, Bool, Immutable, strict_rows<regexp_like>},
    {"regexp_like", {Text, Text, Text}, Bool, Immutable, strict_rows<regexp_like>},
    {"regexp_count", {Text, Text}, Int4, Immutable, strict_rows<regexp_count>},
    {"regexp_count", {Text, Text, Int4}, Int4, Immutable, strict_rows<regexp_count>},
    {"regexp_count", {Text, Text, Int4, Text}, Int4, Immutable, strict_rows<regexp_count>},
    {"regexp_instr", {Text, Text}, Int4, Immutable, strict_rows<regexp_instr>},
    {"regexp_instr", {Text, Text, Int4}, Int4, Immutable, strict_rows<regexp_instr>},
    {"regexp_instr", {Text, Text, Int4, Int4}, Int4, Immutable, strict_rows<regexp_instr>},
    {"regexp_instr", {Text, Text, Int4, Int4, Int4}, Int4, Immutable, strict_rows<regexp_instr>},
    {"regexp_instr", {Text, Text, Int4, Int4, Int4, Text}, Int4, Immutable, strict_rows<regexp_instr>},
    {"regexp_instr", {Text, Text, Int4, Int4, Int4, Text, Int4}, Int4, Immutable, strict_rows<regexp_instr>},
    {"regexp_substr", {Text, Text}, Text, Immutable, strict_rows<regexp_substr>},
    {"regexp_substr", {Text, Text, Int4}, Text, Immutable, strict_rows<regexp_substr>},
    {"regexp_substr", {Text, Text, Int4, Int4}, Text, Immutable, strict_rows<regexp_substr>},
    {"regexp_substr", {Text, Text, Int4, Int4, Text}, Text, Immutable, strict_rows<regexp_substr>},
    {"regexp_substr", {Text, Text, Int4, Int4, Text, Int4}, Text, Immutable, strict_rows<regexp_substr>},
    {"regexp_match", {Text, Text}, kTextArray, Immutable, strict_rows<regexp_match>},
    {"regexp_match", {Text, Text, Text}, kTextArray, Immutable, strict_rows<regexp_match>},
    {"regexp_matches", {Text, Text}, kTextArray, Immutable, whole_set<regexp_matches>},
    {"regexp_matches", {Text, Text, Text}, kTextArray, Immutable, whole_set<regexp_matches>},
    {"regexp_replace", {Text, Text, Text}, Text, Immutable, strict_rows<regexp_replace>},
    {"regexp_replace", {Text, Text, Text, Text}, Text, Immutable, strict_rows<regexp_replace>},
    {"regexp_replace", {Text, Text, Text, Int4}, Text, Immutable, strict_rows<regexp_replace>},
    {"regexp_replace", {Text, Text, Text, Int4, Int4}, Text, Immutable, strict_rows<regexp_replace>},
    {"regexp_replace", {Text, Text, Text, Int4, Int4, Text}, Text, Immutable, strict_rows<regexp_replace>},
    {"regexp_split_to_array", {Text, Text}, kTextArray, Immutable, strict_rows<split_to_array>},
    {"regexp_split_to_array", {Text, Text, Text}, kTextArray, Immutable, strict_rows<split_to_array>},
    {"regexp_split_to_table", {Text, Text}, Text, Immutable, whole_set<split_to_table>},
    {"regexp_split_to_table", {Text, Text, Text}, Text, Immutable, whole_set<split_to_table>},
};

}  // namespace

Family regex_family() { return {"Regular expressions", kFunctions}; }

}  // namespace sluice
