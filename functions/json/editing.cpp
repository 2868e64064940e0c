#include <algorithm>
#include <vector>

#include "functions/json/document.h"
#include "functions/json/families.h"
#include "functions/kernel/row_kernel.h"

namespace sluice {
namespace {

using std::int64_t;
using std::string_view;
using types::Bool, types::Int4, types::Text;

// Adds the elements or members from `first` up to `end`.
void add_children(Jsonb container, std::size_t first, std::size_t end, JsonbBuilder& builder) {
  const std::size_t stride = container.kind() == JsonKind::Object ? 2 : 1;
  for (std::size_t i = first * stride; i < end * stride; ++i) builder.add(container.child(i));
}

string_view concatenate(Scope& scope, string_view left, string_view right) {
  const bool merges = Jsonb(left).kind() == JsonKind::Object && Jsonb(right).kind() == JsonKind::Object;
  const JsonKind kind = merges ? JsonKind::Object : JsonKind::Array;
  JsonbBuilder& builder = JsonbBuilder::reused();
  builder.open(kind);
  for (const Jsonb part : {Jsonb(left), Jsonb(right)}) {
    part.kind() == kind ? add_children(part, 0, part.size(), builder) : builder.add(part);
  }
  builder.close();
  return builder.finish(scope.arena);
}

Jsonb container_argument(const Row& row, string_view action) {
  const Jsonb document(row.text(0));
  if (is_container(document.kind())) return document;
  throw invalid_json_argument(fmt::format("cannot {} scalar", action));
}

// `is_removed` takes a child's index, and an element or a key.
template <class Predicate>
string_view remove_children(Jsonb container, Arena& arena, Predicate is_removed) {
  JsonbBuilder& builder = JsonbBuilder::reused();
  builder.open(container.kind());
  for (std::size_t i = 0; i < container.size(); ++i) {
    const Jsonb child = container.child(container.kind() == JsonKind::Object ? 2 * i : i);
    if (!is_removed(i, child)) add_children(container, i, i + 1, builder);
  }
  builder.close();
  return builder.finish(arena);
}

// Sorted, and without NULLs.
std::vector<string_view> listed_keys(const Row& row) {
  std::vector<string_view> keys;
  if (row.size() == 2 && row.type(1).is_array) {
    const ArrayView list = row.array(1);
    if (list.rank() > 1) throw SqlError(SqlState::ArraySubscriptError, "wrong number of array subscripts");
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (const Element key = list.at(i, row.arena)) keys.push_back(key->as<string_view>());
    }
  } else {
    for (std::size_t i = 1; i < row.size(); ++i) {
      if (!row.is_null(i)) keys.push_back(row.text(i));
    }
  }
  std::sort(keys.begin(), keys.end());
  return keys;
}

string_view remove_keys(const Row& row) {
  const std::vector<string_view> keys = listed_keys(row);
  return remove_children(container_argument(row, "delete from"), row.arena, [&](std::size_t /*index*/, Jsonb child) {
    return child.kind() == JsonKind::String && std::binary_search(keys.begin(), keys.end(), child.scalar());
  });
}

std::optional<string_view> remove_any_keys(const Row& row) {
  if (row.is_null(0)) return std::nullopt;
  return remove_keys(row);
}

string_view remove_index(const Row& row) {
  const Jsonb array = container_argument(row, "delete from");
  if (array.kind() == JsonKind::Object) throw invalid_json_argument("cannot delete from object using integer index");
  const std::size_t removed = row.integer(1) + (row.integer(1) < 0 ? array.size() : 0);
  return remove_children(array, row.arena, [&](std::size_t index, Jsonb /*child*/) { return index == removed; });
}

enum class Edit : std::uint8_t { Delete, Replace, ReplaceOrCreate, InsertBefore, InsertAfter };

// Copies a document, with one change at the end of a path.
class PathEditor {
 public:
  PathEditor(const Row& row, Edit edit, Jsonb value) : row_(row), path_(row.array(1)), edit_(edit), value_(value) {}

  string_view run() {
    if (path_.rank() > 1) throw SqlError(SqlState::ArraySubscriptError, "wrong number of array subscripts");
    const Jsonb document = container_argument(row_, edit_ == Edit::Delete ? "delete path in" : "set path in");
    if (path_.size() == 0 || (document.size() == 0 && !creates())) return document.bytes();
    copy(document, 0);
    return builder_.finish(row_.arena);
  }

 private:
  bool creates() const { return edit_ >= Edit::ReplaceOrCreate; }
  bool inserts() const { return edit_ >= Edit::InsertBefore; }
  bool is_last(std::size_t depth) const { return depth + 1 == path_.size(); }

  void copy(Jsonb node, std::size_t depth) {
    const JsonNesting level;
    const Element step = path_.at(depth, row_.arena);
    if (!step) throw SqlError(SqlState::NullValueNotAllowed, "path element at position {} is null", depth + 1);
    if (!is_container(node.kind())) {
      builder_.add(node);
      return;
    }
    builder_.open(node.kind());
    node.kind() == JsonKind::Object ? copy_members(node, step->as<string_view>(), depth)
                                    : copy_elements(node, step->as<string_view>(), depth);
    builder_.close();
  }

  void copy_members(Jsonb object, string_view step, std::size_t depth) {
    object.for_each_member(row_.arena, [&](string_view key, Jsonb value) {
      if (key != step) builder_.add_member(key, value);
    });
    const std::optional<Jsonb> present = object.member(step);
    if (!is_last(depth)) {
      if (!present) return;
      builder_.add_string(step);
      copy(*present, depth + 1);
    } else if (present && inserts()) {
      throw invalid_json_argument("cannot replace existing key");
    } else if (present ? edit_ != Edit::Delete : creates()) {
      builder_.add_member(step, value_);
    }
  }

  void copy_elements(Jsonb array, string_view step, std::size_t depth) {
    const std::optional<int64_t> given = path_index(step);
    if (!given) {
      throw SqlError(SqlState::InvalidTextRepresentation, "path element at position {} is not an integer: \"{}\"",
                     depth + 1, step);
    }
    const auto size = static_cast<int64_t>(array.size());
    const int64_t index = *given < 0 ? *given + size : *given;
    const bool present = index >= 0 && index < size;
    std::size_t place = std::clamp<int64_t>(index, 0, size);
    if (present && is_last(depth) && edit_ == Edit::InsertAfter) ++place;
    add_children(array, 0, place, builder_);
    if (present && !is_last(depth)) {
      copy(array.child(place++), depth + 1);
    } else if (is_last(depth)) {
      if (present ? edit_ != Edit::Delete : creates()) builder_.add(value_);
      if (present && !inserts()) ++place;
    }
    add_children(array, place, array.size(), builder_);
  }

  const Row& row_;
  ArrayView path_;
  Edit edit_;
  Jsonb value_;
  JsonbBuilder& builder_ = JsonbBuilder::reused();
};

string_view remove_path(const Row& row) { return PathEditor(row, Edit::Delete, Jsonb::null()).run(); }

string_view set(const Row& row) {
  const Jsonb value = row.is_null(2) ? Jsonb::null() : Jsonb(row.text(2));
  return PathEditor(row, row.integer(3) != 0 ? Edit::ReplaceOrCreate : Edit::Replace, value).run();
}

std::optional<string_view> set_lax(const Row& row) {
  if (row.is_null(0) || row.is_null(1) || row.is_null(3)) return std::nullopt;
  if (!row.is_null(4)) {
    const string_view treatment = row.text(4);
    if (!row.is_null(2) || treatment == "use_json_null") return set(row);
    if (treatment == "delete_key") return remove_path(row);
    if (treatment == "return_target") return row.text(0);
    if (treatment == "raise_exception") throw SqlError(SqlState::NullValueNotAllowed, "JSON value must not be null");
  }
  throw invalid_json_argument(
      R"(null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception")");
}

string_view insert(const Row& row) {
  return PathEditor(row, row.integer(3) != 0 ? Edit::InsertAfter : Edit::InsertBefore, Jsonb(row.text(2))).run();
}

constexpr string_view kSetNames = "jsonb_in, path, replacement, create_if_missing=true";
constexpr string_view kSetLaxNames =
    "jsonb_in, path, replacement, create_if_missing=true, null_value_treatment=use_json_null";
constexpr string_view kInsertNames = "jsonb_in, path, replacement, insert_after=false";

// clang-format off
constexpr Function kFunctions[] = {
    {"||", {kJsonb, kJsonb}, kJsonb, Immutable, vectorise<concatenate>},
    {"-", {kJsonb, Text}, kJsonb, Immutable, strict_rows<remove_keys>},
    {"-", {kJsonb, kTextArray}, kJsonb, Immutable, strict_rows<remove_keys>},
    {"-", {kJsonb, Int4}, kJsonb, Immutable, strict_rows<remove_index>},
    {"#-", {kJsonb, kTextArray}, kJsonb, Immutable, strict_rows<remove_path>},
    {"jsonb_concat", {kJsonb, kJsonb}, kJsonb, Immutable, vectorise<concatenate>},
    {"jsonb_delete", {kJsonb, Text}, kJsonb, Immutable, strict_rows<remove_keys>},
    {"jsonb_delete", {kJsonb, Text, Text}, kJsonb, Immutable, all_rows<remove_any_keys>, Variadic | SeesNulls},
    {"jsonb_delete", {kJsonb, Int4}, kJsonb, Immutable, strict_rows<remove_index>},
    {"jsonb_delete_path", {kJsonb, kTextArray}, kJsonb, Immutable, strict_rows<remove_path>},
    {"jsonb_set", {kJsonb, kTextArray, kJsonb, Bool}, kJsonb, Immutable, strict_rows<set>, 0, {}, kSetNames},
    {"jsonb_set_lax", {kJsonb, kTextArray, kJsonb, Bool, Text}, kJsonb, Immutable, all_rows<set_lax>, SeesNulls, {},
     kSetLaxNames},
    {"jsonb_insert", {kJsonb, kTextArray, kJsonb, Bool}, kJsonb, Immutable, strict_rows<insert>, 0, {}, kInsertNames},
};
// clang-format on

}  // namespace

Family jsonb_editing_family() { return {"Changing jsonb", kFunctions}; }

}  // namespace sluice
