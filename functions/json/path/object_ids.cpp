#include "functions/json/path/object_ids.h"

#include <iterator>
#include <string>

#include "core/big_endian.h"
#include "core/numeric/numeric.h"

namespace sluice::jsonpath {
namespace {

constexpr std::int64_t kIdsPerDocument = 10'000'000'000;
constexpr std::int64_t kWord = 4;

const char* end_of(Jsonb value) { return value.bytes().data() + value.bytes().size(); }

// A length word, a short or a long header, and two bytes for every four digits.
std::int64_t stored_size(Jsonb number) {
  Arena scratch;
  const NumericValue value = number.number(scratch);
  std::string wire;
  append_numeric_binary(value, wire);
  BigEndianReader reader(wire);
  const std::int64_t groups = reader.read<std::uint16_t>();
  const auto weight = reader.read<std::int16_t>();
  const bool is_short = value.scale < 64 && weight >= -64 && weight < 64;
  return kWord + (is_short ? 2 : 4) + 2 * groups;
}

}  // namespace

ObjectIds::ObjectIds(Jsonb document, std::optional<Jsonb> variables) {
  add_document(document);
  if (variables) add_document(*variables);
}

std::int64_t ObjectIds::id_of(Jsonb object) {
  if (!ids_.contains(end_of(object))) {
    const Numbered& holder = std::prev(documents_.upper_bound(object.bytes().data()))->second;
    place(holder.document, holder.number * kIdsPerDocument);
  }
  return ids_[end_of(object)];
}

// Notes the ids of the objects in a value that is stored from `position` on, and returns where it ends. A container
// is a word, a word for each child, and the children, keys first.
std::int64_t ObjectIds::place(Jsonb value, std::int64_t position) {
  if (value.kind() == JsonKind::String) return position + std::ssize(value.scalar());
  if (value.kind() == JsonKind::Null || value.kind() == JsonKind::Boolean) return position;
  position = (position + kWord - 1) / kWord * kWord;
  if (value.kind() == JsonKind::Number) return position + stored_size(value);
  const JsonNesting level;
  const std::size_t stride = value.kind() == JsonKind::Object ? 2 : 1;
  if (value.kind() == JsonKind::Object) ids_[end_of(value)] = position;
  position += kWord * static_cast<std::int64_t>(1 + value.child_count());
  for (std::size_t first = 0; first < stride; ++first) {
    for (std::size_t i = first; i < value.child_count(); i += stride) position = place(value.child(i), position);
  }
  return position;
}

}  // namespace sluice::jsonpath
