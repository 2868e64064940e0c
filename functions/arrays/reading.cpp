#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <utility>

#include "core/cancellation.h"
#include "core/codec.h"
#include "core/error.h"
#include "functions/arrays/draft.h"
#include "functions/arrays/equality.h"
#include "functions/arrays/families.h"
#include "functions/kernel/row_kernel.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;
using std::string_view;

Element subscript(const Row& row) {
  const ArrayView array = row.array(0);
  if (array.rank() + 1 != row.size()) return std::nullopt;
  std::size_t offset = 0;
  for (std::size_t i = 0; i < array.rank(); ++i) {
    const Dimension dimension = array.dimension(i);
    const int64_t index = row.integer(i + 1) - dimension.lower_bound;
    if (index < 0 || index >= dimension.length) return std::nullopt;
    offset = offset * dimension.length + index;
  }
  return array.at(offset, row.arena);
}

std::optional<Dimension> named_dimension(const Row& row) {
  const ArrayView array = row.array(0);
  const auto index = static_cast<std::size_t>(row.integer(1) - 1);
  if (index >= array.rank()) return std::nullopt;
  return array.dimension(index);
}

int64_t length_of(Dimension dimension) { return dimension.length; }
int64_t lower_bound_of(Dimension dimension) { return dimension.lower_bound; }

template <int64_t (*Measure)(Dimension)>
std::optional<int64_t> measure(const Row& row) {
  if (const std::optional<Dimension> dimension = named_dimension(row)) return Measure(*dimension);
  return std::nullopt;
}

std::size_t cardinality(const Row& row) { return row.array(0).size(); }

std::optional<std::size_t> rank(const Row& row) {
  if (const std::size_t count = row.array(0).rank(); count > 0) return count;
  return std::nullopt;
}

std::optional<std::string> bounds(const Row& row) {
  std::string out;
  append_bounds(row.array(0), out);
  if (out.empty()) return std::nullopt;
  return out;
}

// The index of the first element from `from` on that equals `sought`, or the array's size.
std::size_t find(const ArrayView& array, std::size_t from, const Element& sought, const ElementEquality& equal,
                 Arena& scratch) {
  while (from < array.size() && !equal(array.at(from, scratch), sought)) ++from;
  return std::min(from, array.size());
}

enum class Quantifier : bool { Any, All };

// NULL is in no array.
template <class IsMember>
bool quantify(Quantifier quantifier, const ArrayView& sought, Arena& scratch, IsMember is_member) {
  const bool needs_all = quantifier == Quantifier::All;
  for (std::size_t i = 0; i < sought.size(); ++i) {
    const Element element = sought.at(i, scratch);
    if (const bool found = element && is_member(*element); found != needs_all) return found;
  }
  return needs_all;
}

// Whether all, or any, of one argument's elements are in the other.
bool has_elements(const Row& row, std::size_t container_argument, Quantifier quantifier) {
  constexpr std::size_t kFewElements = 8;  // on either side, for which hashing does not pay
  const ArrayView container = row.array(container_argument);
  const ArrayView sought = row.array(1 - container_argument);
  const ElementEquality equal(row.type(0));
  check_cancelled(row.call.context.cancellation);
  Arena scratch;
  if (std::min(container.size(), sought.size()) <= kFewElements) {
    return quantify(quantifier, sought, scratch,
                    [&](Datum element) { return find(container, 0, element, equal, scratch) < container.size(); });
  }
  const auto hash = [&](Datum element) { return equal.hash(element); };
  const auto same = [&](Datum left, Datum right) { return equal(left, right); };
  MemoryCharge charge;
  charge.set(2 * container.size() * sizeof(Datum));
  absl::flat_hash_set<Datum, decltype(hash), decltype(same)> members(container.size(), hash, same);
  for (std::size_t i = 0; i < container.size(); ++i) {
    if (const Element element = container.at(i, scratch)) members.insert(*element);
  }
  return quantify(quantifier, sought, scratch, [&](Datum element) { return members.contains(element); });
}

bool contains(const Row& row) { return has_elements(row, 0, Quantifier::All); }
bool is_contained(const Row& row) { return has_elements(row, 1, Quantifier::All); }
bool overlaps(const Row& row) { return has_elements(row, 0, Quantifier::Any); }

ArrayView searched_array(const Row& row) {
  const ArrayView array = row.array(0);
  if (array.rank() <= 1) return array;
  throw SqlError(SqlState::FeatureNotSupported, "searching for elements in multidimensional arrays is not supported");
}

std::optional<int64_t> position(const Row& row) {
  const ArrayView array = searched_array(row);
  if (array.size() == 0) return std::nullopt;
  if (row.size() > 2 && row.is_null(2)) {
    throw SqlError(SqlState::NullValueNotAllowed, "initial position must not be null");
  }
  const int64_t first = array.dimension(0).lower_bound;
  const std::size_t from = std::max(row.integer(2, first), first) - first;
  const std::size_t found = find(array, from, row.element(1), ElementEquality(row.type(0)), row.arena);
  if (found == array.size()) return std::nullopt;
  return first + static_cast<int64_t>(found);
}

std::optional<string_view> positions(const Row& row) {
  if (row.is_null(0)) return std::nullopt;
  const ArrayView array = searched_array(row);
  const ElementEquality equal(row.type(0));
  ArrayDraft draft(row.arena);
  for (std::size_t i = 0; (i = find(array, i, row.element(1), equal, row.arena)) < array.size(); ++i) {
    draft.elements.push_back(Datum::of(array.dimension(0).lower_bound + static_cast<int64_t>(i)));
  }
  return draft.finish(row.call.result_type);
}

std::optional<string_view> to_string(const Row& row) {
  if (row.is_null(0) || row.is_null(1)) return std::nullopt;
  const ArrayView array = row.array(0);
  const Type type = element_type_of(row.type(0)).value_or(Text);
  const Codec::Writer write = codec_for(type).write_text;
  const bool shows_nulls = row.size() > 2 && !row.is_null(2);
  TextBuffer out;
  string_view separator;
  for (std::size_t i = 0; i < array.size(); ++i) {
    const Element element = array.at(i, row.arena);
    if (!element && !shows_nulls) continue;
    out += std::exchange(separator, row.text(1));
    if (element) {
      write(*element, type, row.call.context, out);
    } else {
      out += row.text(2);
    }
    out.check_size();
  }
  return row.arena.store(out);
}

bool unnest(const KernelCall& call, std::size_t row, std::uint64_t produced, std::span<VectorBuilder> out) {
  Arena scratch;
  const ArrayView array = Row{call, row, scratch}.array(0);
  const std::size_t end = std::min<std::size_t>(array.size(), produced + kBatchRows);
  for (std::size_t i = produced; i < end; ++i) append_element(array.at(i, scratch), out[0]);
  return end < array.size();
}

void generate_subscripts(const Row& row, std::span<VectorBuilder> out) {
  const Dimension dimension = named_dimension(row).value_or(Dimension{0});
  const bool reversed = row.integer(2) != 0;
  for (int64_t i = 0; i < dimension.length; ++i) {
    out[0].append(Datum::of(reversed ? upper_bound_of(dimension) - i : dimension.lower_bound + i));
  }
}

constexpr Function kFunctions[] = {
    {"array_subscript", {Any, Int4}, Any, Immutable, strict_rows<subscript>, Internal | Variadic | NeverFails},
    {"array_length", {AnyArray, Int4}, Int4, Immutable, strict_rows<measure<length_of>>, NeverFails},
    {"array_lower", {AnyArray, Int4}, Int4, Immutable, strict_rows<measure<lower_bound_of>>, NeverFails},
    {"array_upper", {AnyArray, Int4}, Int4, Immutable, strict_rows<measure<upper_bound_of>>, NeverFails},
    {"array_ndims", {AnyArray}, Int4, Immutable, strict_rows<rank>, NeverFails},
    {"array_dims", {AnyArray}, Text, Immutable, strict_rows<bounds>, NeverFails},
    {"cardinality", {AnyArray}, Int4, Immutable, strict_rows<cardinality>, NeverFails},
    {"@>", {AnyArray, AnyArray}, Bool, Immutable, strict_rows<contains>},
    {"<@", {AnyArray, AnyArray}, Bool, Immutable, strict_rows<is_contained>},
    {"&&", {AnyArray, AnyArray}, Bool, Immutable, strict_rows<overlaps>},
    {"arraycontains", {AnyArray, AnyArray}, Bool, Immutable, strict_rows<contains>},
    {"arraycontained", {AnyArray, AnyArray}, Bool, Immutable, strict_rows<is_contained>},
    {"arrayoverlap", {AnyArray, AnyArray}, Bool, Immutable, strict_rows<overlaps>},
    {"array_position", {AnyCompatibleArray, AnyCompatible}, Int4, Immutable, all_rows<position>, SeesNulls},
    {"array_position", {AnyCompatibleArray, AnyCompatible, Int4}, Int4, Immutable, all_rows<position>, SeesNulls},
    {"array_positions", {AnyCompatibleArray, AnyCompatible}, array_of(Int4), Immutable, all_rows<positions>, SeesNulls},
    {"array_to_string", {AnyArray, Text}, Text, Stable, all_rows<to_string>},
    {"array_to_string", {AnyArray, Text, Text}, Text, Stable, all_rows<to_string>, SeesNulls},
    {"unnest", {AnyArray}, AnyElement, Immutable, unnest, NeverFails},
    {"generate_subscripts", {AnyArray, Int4}, Int4, Immutable, whole_set<generate_subscripts>, NeverFails},
    {"generate_subscripts", {AnyArray, Int4, Bool}, Int4, Immutable, whole_set<generate_subscripts>, NeverFails},
};

}  // namespace

Family array_reading_family() { return {"Reading arrays", kFunctions}; }

}  // namespace sluice
