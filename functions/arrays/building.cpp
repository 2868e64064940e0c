#include <algorithm>
#include <array>

#include "core/error.h"
#include "functions/aggregates/list_accumulator.h"
#include "functions/arrays/draft.h"
#include "functions/arrays/equality.h"
#include "functions/arrays/families.h"
#include "functions/kernel/row_kernel.h"

namespace sluice {
namespace {

using namespace types;
using std::int32_t;
using std::int64_t;
using std::string_view;
using MaybeArray = std::optional<string_view>;

SqlError subscript_error(string_view message) { return {SqlState::ArraySubscriptError, "{}", message}; }

// Adds `array` as the next item of the first dimension. False if its shape is not that of the items before it.
bool stack(ArrayDraft& draft, const ArrayView& array) {
  if (draft.dimensions.empty()) {
    draft.dimensions.push_back({0});
    draft.take_shape(array);
  }
  ++draft.dimensions[0].length;
  draft.add(array);
  return draft.has_shape(array, 1);
}

string_view construct(const Row& row) {
  ArrayDraft draft(row.arena);
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (!row.type(i).is_array) {
      draft.elements.push_back(row.element(i));
    } else if (!stack(draft, row.array(i))) {
      throw subscript_error("multidimensional arrays must have array expressions with matching dimensions");
    }
  }
  return draft.finish(row.call.result_type);
}

template <std::size_t ArrayArgument>
string_view extend(const Row& row) {
  const ArrayView array = row.array(ArrayArgument);
  if (array.rank() > 1) throw SqlError(SqlState::DataException, "argument must be empty or one-dimensional array");
  ArrayDraft draft(row.arena);
  if (ArrayArgument == 1) draft.add_run_of(row.element(0), row.type(0));
  draft.add(array);
  if (ArrayArgument == 0) draft.add_run_of(row.element(1), row.type(1));
  draft.take_shape(array);
  if (array.rank() == 1) ++draft.dimensions[0].length;
  return draft.finish(row.call.result_type);
}

MaybeArray concatenate(const Row& row) {
  if (row.is_null(0) && row.is_null(1)) return std::nullopt;
  const ArrayView left = row.array(0);
  const ArrayView right = row.array(1);
  ArrayDraft draft(row.arena);
  draft.add(left);
  draft.add(right);
  const bool left_leads = left.rank() >= right.rank();
  const ArrayView& other = left_leads ? right : left;
  draft.take_shape(left_leads ? left : right);
  if (other.rank() == 0) return draft.finish(row.call.result_type);

  const bool same_rank = left.rank() == right.rank();
  const Dimension outer = draft.dimensions[0];
  if (same_rank) draft.dimensions[0] = other.dimension(0);
  if (!draft.has_shape(other, same_rank ? 0 : 1)) throw subscript_error("cannot concatenate incompatible arrays");
  draft.dimensions[0] = {outer.length + (same_rank ? other.dimension(0).length : 1), outer.lower_bound};
  return draft.finish(row.call.result_type);
}

void copy_slice(const ArrayView& array, std::span<const int64_t> skipped, std::size_t depth, std::size_t offset,
                ArrayDraft& draft) {
  const std::size_t first = offset * array.dimension(depth).length + skipped[depth];
  const auto count = static_cast<std::size_t>(draft.dimensions[depth].length);
  if (depth + 1 == array.rank()) return draft.runs.push_back({array, first, count});
  for (std::size_t i = 0; i < count; ++i) copy_slice(array, skipped, depth + 1, first + i, draft);
}

string_view slice(const Row& row) {
  const ArrayView array = row.array(0);
  if (array.rank() == 0 || row.size() / 2 > array.rank()) return "";
  ArrayDraft draft(row.arena);
  std::array<int64_t, kMaxArrayRank> skipped{};
  for (std::size_t i = 0; i < array.rank(); ++i) {
    const Dimension dimension = array.dimension(i);
    const int64_t lower = std::max<int64_t>(row.integer(1 + 2 * i, INT32_MIN), dimension.lower_bound);
    const int64_t upper = std::min(row.integer(2 + 2 * i, INT32_MAX), upper_bound_of(dimension));
    if (lower > upper) return "";
    skipped[i] = lower - dimension.lower_bound;
    draft.dimensions.push_back({static_cast<int32_t>(upper - lower + 1)});
  }
  copy_slice(array, skipped, 0, 0, draft);
  return draft.finish(row.call.result_type);
}

string_view trim_array(const Row& row) {
  const ArrayView array = row.array(0);
  const int32_t length = array.rank() == 0 ? 0 : array.dimension(0).length;
  if (row.integer(1) < 0 || row.integer(1) > length) {
    throw subscript_error(fmt::format("number of elements to trim must be between 0 and {}", length));
  }
  if (row.integer(1) == length) return "";
  ArrayDraft draft(row.arena);
  draft.take_shape(array);
  for (Dimension& dimension : draft.dimensions) dimension.lower_bound = 1;
  draft.dimensions[0].length -= static_cast<int32_t>(row.integer(1));
  draft.runs.push_back({array, 0, element_count(draft.dimensions)});
  return draft.finish(row.call.result_type);
}

// Sets one member of each dimension, and returns how many there are.
std::size_t read_bounds(const Row& row, std::size_t argument, std::span<Dimension> dimensions,
                        int32_t Dimension::*member) {
  const ArrayView array = row.array(argument);
  if (array.rank() > 1) throw subscript_error("wrong number of array subscripts");
  check_rank(array.size());
  for (std::size_t i = 0; i < array.size(); ++i) {
    const Element number = array.at(i, row.arena);
    if (!number) throw SqlError(SqlState::NullValueNotAllowed, "dimension values cannot be null");
    dimensions[i].*member = static_cast<int32_t>(number->as<int64_t>());
  }
  return array.size();
}

string_view fill(const Row& row) {
  if (row.is_null(1) || row.is_null(row.size() - 1)) {
    throw SqlError(SqlState::NullValueNotAllowed, "dimension array or low bound array cannot be null");
  }
  std::array<Dimension, kMaxArrayRank> room{};
  const std::span dimensions(room.data(), read_bounds(row, 1, room, &Dimension::length));
  if (row.size() > 2 && read_bounds(row, 2, room, &Dimension::lower_bound) != dimensions.size()) {
    throw subscript_error("wrong number of array subscripts");
  }
  ArrayDraft draft(row.arena);
  draft.dimensions.assign(dimensions.begin(), dimensions.end());
  draft.add_run_of(row.element(0), row.type(0), element_count(dimensions));
  return draft.finish(row.call.result_type);
}

// With a third argument it replaces, and otherwise it removes.
MaybeArray substitute(const Row& row) {
  if (row.is_null(0)) return std::nullopt;
  const ArrayView array = row.array(0);
  const bool removes = row.size() == 2;
  if (removes && array.rank() > 1) {
    throw SqlError(SqlState::FeatureNotSupported, "removing elements from multidimensional arrays is not supported");
  }
  if (array.size() == 0) return "";
  const ElementEquality equal(row.type(0));
  ArrayDraft draft(row.arena);
  draft.take_shape(array);
  for (std::size_t i = 0; i < array.size(); ++i) {
    if (const Element element = array.at(i, row.arena); !equal(element, row.element(1))) {
      draft.elements.push_back(element);
    } else if (removes) {
      --draft.dimensions[0].length;
    } else {
      draft.elements.push_back(row.element(2));
    }
  }
  return draft.finish(row.call.result_type);
}

Element gather_elements(const Collected& group) {
  ArrayDraft draft(group.arena);
  draft.elements.reserve(group.rows.size());
  for (const RowIndex row : group.rows) draft.elements.push_back(group.element(0, row));
  return Datum::of(draft.finish(group.result_type));
}

Element gather_arrays(const Collected& group) {
  ArrayDraft draft(group.arena);
  draft.runs.reserve(group.rows.size());
  for (const RowIndex row : group.rows) {
    const Element element = group.element(0, row);
    if (!element) throw SqlError(SqlState::NullValueNotAllowed, "cannot accumulate null arrays");
    const ArrayView array = view_array(*element, group.columns[0].type());
    if (draft.dimensions.empty() && array.rank() == 0) throw subscript_error("cannot accumulate empty arrays");
    if (!stack(draft, array)) throw subscript_error("cannot accumulate arrays of different dimensionality");
  }
  return Datum::of(draft.finish(group.result_type));
}

constexpr Type kArray = AnyCompatibleArray;
constexpr Type kItem = AnyCompatible;

constexpr Function kFunctions[] = {
    {"array_construct", {Any}, Any, Immutable, all_rows<construct>, Internal | Variadic | SeesNulls},
    {"array_slice", {Any, Int4}, Any, Immutable, strict_rows<slice>, Internal | Variadic | NeverFails},
    {"||", {kArray, kArray}, kArray, Immutable, all_rows<concatenate>, SeesNulls},
    {"||", {kArray, kItem}, kArray, Immutable, all_rows<extend<0>>, SeesNulls},
    {"||", {kItem, kArray}, kArray, Immutable, all_rows<extend<1>>, SeesNulls},
    {"array_cat", {kArray, kArray}, kArray, Immutable, all_rows<concatenate>, SeesNulls},
    {"array_append", {kArray, kItem}, kArray, Immutable, all_rows<extend<0>>, SeesNulls},
    {"array_prepend", {kItem, kArray}, kArray, Immutable, all_rows<extend<1>>, SeesNulls},
    {"array_remove", {kArray, kItem}, kArray, Immutable, all_rows<substitute>, SeesNulls},
    {"array_replace", {kArray, kItem, kItem}, kArray, Immutable, all_rows<substitute>, SeesNulls},
    {"array_fill", {AnyElement, array_of(Int4)}, AnyArray, Immutable, all_rows<fill>, SeesNulls},
    {"array_fill", {AnyElement, array_of(Int4), array_of(Int4)}, AnyArray, Immutable, all_rows<fill>, SeesNulls},
    {"trim_array", {AnyArray, Int4}, AnyArray, Immutable, strict_rows<trim_array>},
    {"array_agg", {AnyNonArray}, AnyArray, Immutable, collect<gather_elements>, SeesNulls | OrderSensitive},
    {"array_agg", {AnyArray}, AnyArray, Immutable, collect<gather_arrays>, SeesNulls | OrderSensitive},
};

}  // namespace

Family array_building_family() { return {"Building arrays", kFunctions}; }

}  // namespace sluice
