#include <optional>

#include "core/error.h"
#include "core/text/utf8.h"
#include "functions/arrays/draft.h"
#include "functions/kernel/row_kernel.h"
#include "functions/text/bytes.h"
#include "functions/text/call_collation.h"
#include "functions/text/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;
using std::string_view;

string_view split_part(string_view text, string_view separator, int64_t field) {
  if (field == 0) throw SqlError(SqlState::InvalidParameterValue, "field position must not be zero");
  if (separator.empty()) return field == 1 || field == -1 ? text : "";
  const auto skip_field = [&](string_view& rest) {
    const std::size_t found = find_bytes(rest, separator);
    if (found != kNotFound) rest.remove_prefix(found + separator.size());
    return found != kNotFound;
  };
  if (field < 0) {
    field += 2;
    for (string_view rest = text; skip_field(rest);) ++field;
  }
  while (field > 1 && skip_field(text)) --field;
  return field == 1 ? text.substr(0, find_bytes(text, separator)) : "";
}

// Of string_to_array() and string_to_table(). The text is not NULL.
void split(const Row& row, ChargedList<Element>& pieces) {
  require_deterministic(row.call, "substring searches");
  const auto add = [&](string_view piece) {
    const bool stands_for_null = row.size() > 2 && !row.is_null(2) && piece == row.text(2);
    pieces.push_back(stands_for_null ? Element() : Datum::of(piece));
  };
  string_view text = row.text(0);
  if (text.empty()) return;
  if (row.is_null(1)) {
    for (; !text.empty(); text.remove_prefix(character_bytes(text[0]))) add(text.substr(0, character_bytes(text[0])));
    return;
  }
  const string_view separator = row.text(1);
  while (true) {
    const std::size_t found = separator.empty() ? kNotFound : find_bytes(text, separator);
    add(text.substr(0, found));
    if (found == kNotFound) return;
    text.remove_prefix(found + separator.size());
  }
}

std::optional<string_view> string_to_array(const Row& row) {
  if (row.is_null(0)) return std::nullopt;
  ArrayDraft draft(row.arena);
  split(row, draft.elements);
  return draft.finish(kTextArray);
}

void string_to_table(const Row& row, std::span<VectorBuilder> out) {
  ChargedList<Element> pieces;
  if (!row.is_null(0)) split(row, pieces);
  for (const Element& piece : pieces) append_element(piece, out[0]);
}

constexpr Function kFunctions[] = {
    {"split_part", {Text, Text, Int4}, Text, Immutable, substring_search<vectorise<split_part>>},
    {"string_to_array", {Text, Text}, kTextArray, Immutable, all_rows<string_to_array>, SeesNulls},
    {"string_to_array", {Text, Text, Text}, kTextArray, Immutable, all_rows<string_to_array>, SeesNulls},
    {"string_to_table", {Text, Text}, Text, Immutable, whole_set<string_to_table>, SeesNulls},
    {"string_to_table", {Text, Text, Text}, Text, Immutable, whole_set<string_to_table>, SeesNulls},
};

}  // namespace

Family splitting_family() { return {"Splitting strings", kFunctions}; }

}  // namespace sluice
