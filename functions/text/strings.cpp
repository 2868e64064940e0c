// Measuring, cutting and searching strings. What bytea has in common with text is here too.

#include "core/text/strings.h"

#include <algorithm>
#include <functional>
#include <limits>

#include "core/codec.h"
#include "core/collation.h"
#include "core/error.h"
#include "core/text/utf8.h"
#include "functions/kernel/row_kernel.h"
#include "functions/numbers/checked.h"
#include "functions/text/bytes.h"
#include "functions/text/call_collation.h"
#include "functions/text/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;
using std::string_view;

template <Unit Counted>
int64_t length_in(string_view text) {
  return static_cast<int64_t>(Counted == Unit::Byte ? text.size() : count_characters(text));
}

int64_t unpadded_length(string_view text) { return length_in<Unit::Character>(without_padding(text)); }

int64_t bit_length(string_view text) {
  if (text.size() > std::numeric_limits<std::int32_t>::max() / 8) {
    throw_out_of_range(TypeId::Int4);
  }
  return 8 * length_in<Unit::Byte>(text);
}

// Unlike a table, this lets the compiler change many bytes at once.
constexpr char in_ascii_case(char byte, LetterCase to) {
  const char first = to == LetterCase::Lower ? 'A' : 'a';
  const bool changes = static_cast<unsigned char>(byte - first) <= 'z' - 'a';
  return static_cast<char>(changes ? byte ^ ('a' ^ 'A') : byte);
}

template <LetterCase To>
string_view in_case(Scope& scope, string_view text) {
  if (To != LetterCase::Title && !is_icu(scope.argument_type(0).collation) && is_ascii(text)) {
    char* place = scope.arena.allocate(text.size());
    return {place, std::transform(text.begin(), text.end(), place, [](char byte) { return in_ascii_case(byte, To); })};
  }
  TextBuffer out;
  change_case(text, To, scope.argument_type(0).collation, out);
  return scope.arena.store(out);
}

string_view first_units(string_view text, int64_t count, Unit unit) {
  if (count <= 0) return text.substr(0, 0);
  return unit == Unit::Byte ? text.substr(0, count) : first_characters(text, count);
}

// These two count from 1, and take any start, as SQL does.
string_view substring_from(string_view text, int64_t start, Unit unit) {
  return text.substr(first_units(text, start - 1, unit).size());
}

string_view substring_for(string_view text, int64_t start, int64_t length, Unit unit) {
  if (length < 0) throw SqlError(SqlState::SubstringError, "negative substring length not allowed");
  return first_units(substring_from(text, start, unit), length + std::min<int64_t>(start - 1, 0), unit);
}

template <Unit Counted>
string_view substring(const Row& row) {
  if (row.size() == 2) return substring_from(row.text(0), row.integer(1), Counted);
  return substring_for(row.text(0), row.integer(1), row.integer(2), Counted);
}

string_view left(string_view text, int64_t count) {
  return substring_for(text, 1, count >= 0 ? count : std::max<int64_t>(length_in<Unit::Character>(text) + count, 0),
                       Unit::Character);
}

string_view right(string_view text, int64_t count) {
  return substring_from(text, 1 + (count < 0 ? -count : length_in<Unit::Character>(text) - count), Unit::Character);
}

template <Unit Counted>
string_view overlay(const Row& row) {
  const int64_t start = row.integer(2);
  const string_view head = substring_for(row.text(0), 1, start - 1, Counted);
  const int64_t end = start + row.integer(3, length_in<Counted>(row.text(1)));
  if (end > std::numeric_limits<std::int32_t>::max()) {
    throw_out_of_range(TypeId::Int4);
  }
  return join(row.arena, {head, row.text(1), substring_from(row.text(0), end, Counted)});
}

template <Unit Counted>
int64_t position(string_view text, string_view sought) {
  const std::size_t found = find_bytes(text, sought);
  return found == kNotFound ? 0 : length_in<Counted>(text.substr(0, found)) + 1;
}

bool has_prefix(string_view text, string_view prefix) { return text.starts_with(prefix); }

enum Sides : std::uint8_t { Leading = 1, Trailing = 2, Both = 3 };

template <Sides Trimmed, Unit Counted>
string_view trim(const Row& row) {
  string_view text = row.text(0);
  const string_view set = row.text(1, " ");
  const auto is_trimmed = [&](string_view unit) { return set.size() == 1 ? unit == set : set.find(unit) != kNotFound; };
  while ((Trimmed & Leading) != 0 && !text.empty()) {
    const string_view first = text.substr(0, Counted == Unit::Byte ? 1 : character_bytes(text[0]));
    if (!is_trimmed(first)) break;
    text.remove_prefix(first.size());
  }
  while ((Trimmed & Trailing) != 0 && !text.empty()) {
    const std::size_t kept = Counted == Unit::Byte ? text.size() - 1 : clip_to_bytes(text, text.size() - 1).size();
    if (!is_trimmed(text.substr(kept))) break;
    text = text.substr(0, kept);
  }
  return text;
}

char* write_repeated(char* place, string_view text, std::size_t times) {
  if (text.size() == 1) return std::fill_n(place, times, text[0]);
  const std::size_t total = text.size() * times;
  for (std::size_t done = text.copy(place, total); done < total;)
    done += string_view(place, done).copy(place + done, total - done);
  return place + total;
}

template <Sides Padded>
string_view pad(const Row& row) {
  const auto length = static_cast<std::size_t>(std::max<int64_t>(row.integer(1), 0));
  const string_view text = first_characters(row.text(0), length);
  const string_view fill = row.text(2, " ");
  if (fill.empty()) return text;
  check_value_size(4 * length);
  const std::size_t missing = length - count_characters(text);
  const std::size_t fill_length = count_characters(fill);
  const string_view rest = first_characters(fill, missing % fill_length);
  const std::size_t padding = missing / fill_length * fill.size() + rest.size();
  char* place = row.arena.allocate(padding + text.size());
  text.copy(place + (Padded == Leading ? padding : 0), text.size());
  rest.copy(write_repeated(place + (Padded == Leading ? 0 : text.size()), fill, missing / fill_length), rest.size());
  return {place, padding + text.size()};
}

string_view repeat(Scope& scope, string_view text, int64_t times) {
  if (times <= 0 || text.empty()) return "";
  check_value_size(text.size() * times);
  char* place = scope.arena.allocate(text.size() * times);
  return {place, write_repeated(place, text, times)};
}

string_view reverse(Scope& scope, string_view text) {
  char* place = scope.arena.allocate(text.size());
  if (is_ascii(text)) return {place, std::reverse_copy(text.begin(), text.end(), place)};
  for (std::size_t start = 0; start < text.size();) {
    const string_view character = text.substr(start, character_bytes(text[start]));
    start += character.copy(place + text.size() - start - character.size(), character.size());
  }
  return {place, text.size()};
}

string_view replace(Scope& scope, string_view text, string_view from, string_view to) {
  std::size_t found = from.empty() ? kNotFound : find_bytes(text, from);
  if (found == kNotFound) return text;
  TextBuffer out;
  for (; found != kNotFound; found = find_bytes(text, from)) {
    out.append(text.substr(0, found)).append(to);
    out.check_size();
    text.remove_prefix(found + from.size());
  }
  return join(scope.arena, {out, text});
}

string_view translate(Scope& scope, string_view text, string_view from, string_view to) {
  TextBuffer out;
  const bool single_bytes = is_ascii(from) && is_ascii(to);
  while (!text.empty()) {
    const string_view character = text.substr(0, single_bytes ? 1 : character_bytes(text[0]));
    text.remove_prefix(character.size());
    if (single_bytes) {
      const std::size_t index = std::find(from.begin(), from.end(), character[0]) - from.begin();
      if (index == from.size() || index < to.size()) out += index == from.size() ? character[0] : to[index];
    } else {
      const int64_t index = position<Unit::Character>(from, character);
      out += index == 0 ? character : substring_for(to, index, 1, Unit::Character);
    }
  }
  return scope.arena.store(out);
}

// Applies the typmod of varchar(n) or char(n). Only an explicit cast may cut more than spaces.
string_view apply_length(Scope& scope, string_view text, int64_t typmod, bool is_explicit) {
  if (typmod < length_typmod(0)) return text;
  const Type type = scope.call.result_type.with_typmod(static_cast<std::int32_t>(typmod));
  if (type.id == TypeId::Bpchar) check_value_size(typmod_length(type.typmod));
  if (is_explicit) text = first_characters(text, typmod_length(type.typmod));
  return codec_for(type).read_text(text, type, scope.context, scope.arena).as<string_view>();
}

// The operators of text_pattern_ops, which compare bytes whatever the collation.
template <class Compare>
bool compare_bytes(Scope& scope, string_view left, string_view right) {
  if (scope.argument_type(0).is(TypeId::Bpchar)) return Compare()(without_padding(left), without_padding(right));
  return Compare()(left, right);
}

constexpr Unit kBytes = Unit::Byte;
constexpr Unit kCharacters = Unit::Character;

constexpr Function kFunctions[] = {
    {"length", {Text}, Int4, Immutable, vectorise<length_in<kCharacters>>, NeverFails},
    {"length", {Bpchar}, Int4, Immutable, vectorise<unpadded_length>, NeverFails},
    {"length", {Bytea}, Int4, Immutable, vectorise<length_in<kBytes>>, NeverFails},
    {"char_length", {Text}, Int4, Immutable, vectorise<length_in<kCharacters>>, NeverFails},
    {"char_length", {Bpchar}, Int4, Immutable, vectorise<unpadded_length>, NeverFails},
    {"character_length", {Text}, Int4, Immutable, vectorise<length_in<kCharacters>>, NeverFails},
    {"character_length", {Bpchar}, Int4, Immutable, vectorise<unpadded_length>, NeverFails},
    {"octet_length", {Text}, Int4, Immutable, vectorise<length_in<kBytes>>, NeverFails},
    {"octet_length", {Bpchar}, Int4, Immutable, vectorise<length_in<kBytes>>, NeverFails},
    {"octet_length", {Bytea}, Int4, Immutable, vectorise<length_in<kBytes>>, NeverFails},
    {"bit_length", {Text}, Int4, Immutable, vectorise<bit_length>},
    {"bit_length", {Bytea}, Int4, Immutable, vectorise<bit_length>},
    {"lower", {Text}, Text, Immutable, vectorise<in_case<LetterCase::Lower>>, NeverFails},
    {"upper", {Text}, Text, Immutable, vectorise<in_case<LetterCase::Upper>>, NeverFails},
    {"initcap", {Text}, Text, Immutable, vectorise<in_case<LetterCase::Title>>, NeverFails},
    {"substring", {Text, Int4}, Text, Immutable, strict_rows<substring<kCharacters>>, NeverFails},
    {"substring", {Text, Int4, Int4}, Text, Immutable, strict_rows<substring<kCharacters>>},
    {"substring", {Bytea, Int4}, Bytea, Immutable, strict_rows<substring<kBytes>>, NeverFails},
    {"substring", {Bytea, Int4, Int4}, Bytea, Immutable, strict_rows<substring<kBytes>>},
    {"substr", {Text, Int4}, Text, Immutable, strict_rows<substring<kCharacters>>, NeverFails},
    {"substr", {Text, Int4, Int4}, Text, Immutable, strict_rows<substring<kCharacters>>},
    {"substr", {Bytea, Int4}, Bytea, Immutable, strict_rows<substring<kBytes>>, NeverFails},
    {"substr", {Bytea, Int4, Int4}, Bytea, Immutable, strict_rows<substring<kBytes>>},
    {"left", {Text, Int4}, Text, Immutable, vectorise<left>, NeverFails},
    {"right", {Text, Int4}, Text, Immutable, vectorise<right>, NeverFails},
    {"overlay", {Text, Text, Int4}, Text, Immutable, strict_rows<overlay<kCharacters>>},
    {"overlay", {Text, Text, Int4, Int4}, Text, Immutable, strict_rows<overlay<kCharacters>>},
    {"overlay", {Bytea, Bytea, Int4}, Bytea, Immutable, strict_rows<overlay<kBytes>>},
    {"overlay", {Bytea, Bytea, Int4, Int4}, Bytea, Immutable, strict_rows<overlay<kBytes>>},
    {"position", {Text, Text}, Int4, Immutable, substring_search<vectorise<position<kCharacters>>>},
    {"position", {Bytea, Bytea}, Int4, Immutable, vectorise<position<kBytes>>, NeverFails},
    {"strpos", {Text, Text}, Int4, Immutable, substring_search<vectorise<position<kCharacters>>>},
    {"starts_with", {Text, Text}, Bool, Immutable, substring_search<vectorise<has_prefix>>},
    {"^@", {Text, Text}, Bool, Immutable, substring_search<vectorise<has_prefix>>},
    {"btrim", {Text}, Text, Immutable, strict_rows<trim<Both, kCharacters>>, NeverFails},
    {"btrim", {Text, Text}, Text, Immutable, strict_rows<trim<Both, kCharacters>>, NeverFails},
    {"btrim", {Bytea, Bytea}, Bytea, Immutable, strict_rows<trim<Both, kBytes>>, NeverFails},
    {"ltrim", {Text}, Text, Immutable, strict_rows<trim<Leading, kCharacters>>, NeverFails},
    {"ltrim", {Text, Text}, Text, Immutable, strict_rows<trim<Leading, kCharacters>>, NeverFails},
    {"ltrim", {Bytea, Bytea}, Bytea, Immutable, strict_rows<trim<Leading, kBytes>>, NeverFails},
    {"rtrim", {Text}, Text, Immutable, strict_rows<trim<Trailing, kCharacters>>, NeverFails},
    {"rtrim", {Text, Text}, Text, Immutable, strict_rows<trim<Trailing, kCharacters>>, NeverFails},
    {"rtrim", {Bytea, Bytea}, Bytea, Immutable, strict_rows<trim<Trailing, kBytes>>, NeverFails},
    {"lpad", {Text, Int4}, Text, Immutable, strict_rows<pad<Leading>>},
    {"lpad", {Text, Int4, Text}, Text, Immutable, strict_rows<pad<Leading>>},
    {"rpad", {Text, Int4}, Text, Immutable, strict_rows<pad<Trailing>>},
    {"rpad", {Text, Int4, Text}, Text, Immutable, strict_rows<pad<Trailing>>},
    {"repeat", {Text, Int4}, Text, Immutable, vectorise<repeat>},
    {"reverse", {Text}, Text, Immutable, vectorise<reverse>, NeverFails},
    {"replace", {Text, Text, Text}, Text, Immutable, substring_search<vectorise<replace>>},
    {"translate", {Text, Text, Text}, Text, Immutable, vectorise<translate>, NeverFails},
    {"varchar", {Varchar, Int4, Bool}, Varchar, Immutable, vectorise<apply_length>},
    {"bpchar", {Bpchar, Int4, Bool}, Bpchar, Immutable, vectorise<apply_length>},
    {"~<~", {Text, Text}, Bool, Immutable, vectorise<compare_bytes<std::less<>>>, NeverFails},
    {"~<=~", {Text, Text}, Bool, Immutable, vectorise<compare_bytes<std::less_equal<>>>, NeverFails},
    {"~>=~", {Text, Text}, Bool, Immutable, vectorise<compare_bytes<std::greater_equal<>>>, NeverFails},
    {"~>~", {Text, Text}, Bool, Immutable, vectorise<compare_bytes<std::greater<>>>, NeverFails},
    {"~<~", {Bpchar, Bpchar}, Bool, Immutable, vectorise<compare_bytes<std::less<>>>, NeverFails},
    {"~<=~", {Bpchar, Bpchar}, Bool, Immutable, vectorise<compare_bytes<std::less_equal<>>>, NeverFails},
    {"~>=~", {Bpchar, Bpchar}, Bool, Immutable, vectorise<compare_bytes<std::greater_equal<>>>, NeverFails},
    {"~>~", {Bpchar, Bpchar}, Bool, Immutable, vectorise<compare_bytes<std::greater<>>>, NeverFails},
};

}  // namespace

Family string_family() { return {"Strings", kFunctions}; }

}  // namespace sluice
