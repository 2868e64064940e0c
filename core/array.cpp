// An array is its size, its rank and its dimensions, then a list of slots. A record is a list of slots alone.
// A list of slots is the end offset of each, with the top bit set for a NULL, then their bytes.

#include "core/array.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "core/array_shape.h"
#include "core/error.h"
#include "core/packed_offsets.h"
#include "core/text/strings.h"

namespace sluice {
namespace {

constexpr std::uint32_t kNullSlot = 1U << 31U;

constexpr std::size_t header_bytes(std::size_t rank) { return 2 * kOffsetBytes + rank * sizeof(Dimension); }

std::size_t element_bytes(const Element& element, Physical physical) {
  if (!element) return 0;
  switch (physical) {
    case Physical::Int:
    case Physical::Float: return sizeof(std::int64_t);
    case Physical::Interval: return sizeof(IntervalValue);
    case Physical::Numeric: return sizeof(NumericValue) + element->as<NumericValue>().limb_bytes();
    case Physical::Bytes: break;
  }
  return element->as<std::string_view>().size();
}

void write_slot(Datum datum, Physical physical, char* place, std::size_t bytes) {
  if (physical == Physical::Bytes) {
    datum.as<std::string_view>().copy(place, bytes);
  } else if (bytes <= sizeof datum) {
    std::memcpy(place, &datum, bytes);
  } else {
    auto number = datum.as<NumericValue>();
    std::memcpy(place + sizeof number, number.limbs, number.limb_bytes());
    number.limbs = nullptr;
    std::memcpy(place, &number, sizeof number);
  }
}

std::uint32_t start_of_slot(const char* slots, std::size_t index) {
  return index == 0 ? 0 : load_offset(slots, index - 1) & ~kNullSlot;
}

Element read_slot(const char* slots, std::size_t count, std::size_t index, Physical physical, Arena& scratch) {
  const std::uint32_t end = load_offset(slots, index);
  if ((end & kNullSlot) != 0) return std::nullopt;
  const std::uint32_t start = start_of_slot(slots, index);
  const char* place = slots + count * kOffsetBytes + start;
  if (physical == Physical::Bytes) return Datum::of(std::string_view(place, end - start));
  Datum datum;
  if (physical <= Physical::Float) {
    std::memcpy(static_cast<void*>(&datum), place, sizeof(std::int64_t));
    return datum;
  }
  std::memcpy(static_cast<void*>(&datum), place, sizeof datum);
  if (end - start == sizeof datum) return datum;
  auto number = datum.as<NumericValue>();
  void* limbs = std::memcpy(scratch.allocate_aligned(number.limb_bytes()), place + sizeof number, number.limb_bytes());
  number.limbs = static_cast<const std::uint64_t*>(limbs);
  return Datum::of(number);
}

// Leaves `header` bytes before the slots for the caller to fill.
template <class PhysicalAt>
std::span<char> write_slots(Arena& arena, std::size_t header, std::span<const Element> elements,
                            PhysicalAt physical_at) {
  std::size_t total = header + elements.size() * kOffsetBytes;
  for (std::size_t i = 0; i < elements.size(); ++i) total += element_bytes(elements[i], physical_at(i));
  check_value_size(total);
  char* whole = arena.allocate(total);
  char* payload = whole + header + elements.size() * kOffsetBytes;
  std::size_t end = 0;
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const Element& element = elements[i];
    const std::size_t bytes = element_bytes(element, physical_at(i));
    if (element) write_slot(*element, physical_at(i), payload + end, bytes);
    end += bytes;
    store_offset(whole + header, i, element ? end : end | kNullSlot);
  }
  return {whole, total};
}

// The start of an array of `size` elements: in one dimension, from 1, unless others are given.
class ArrayHeader {
 public:
  ArrayHeader(std::size_t size, std::span<const Dimension> given)
      : only_{static_cast<std::int32_t>(std::min(size, kMaxArrayElements + 1))},
        given_(given),
        size_(element_count(dimensions())) {}

  std::size_t bytes() const { return header_bytes(dimensions().size()); }
  void write(char* place) const {
    store_offset(place, 0, size_);
    store_offset(place, 1, dimensions().size());
    std::memcpy(place + header_bytes(0), dimensions().data(), dimensions().size_bytes());
  }

 private:
  std::span<const Dimension> dimensions() const { return given_.empty() ? std::span(&only_, 1) : given_; }

  Dimension only_;
  std::span<const Dimension> given_;
  std::size_t size_;
};

}  // namespace

ArrayView::ArrayView(std::string_view bytes, Type element_type) : bytes_(bytes), physical_(element_type.physical()) {
  if (bytes.empty()) return;
  size_ = load_offset(bytes.data(), 0);
  rank_ = load_offset(bytes.data(), 1);
}

Dimension ArrayView::dimension(std::size_t index) const {
  Dimension found{0};
  std::memcpy(static_cast<void*>(&found), bytes_.data() + header_bytes(index), sizeof found);
  return found;
}

Element ArrayView::at(std::size_t index, Arena& scratch) const {
  return read_slot(bytes_.data() + header_bytes(rank_), size_, index, physical_, scratch);
}

std::string_view ArrayView::splice(Arena& arena, std::span<const ArrayRun> runs,
                                   std::span<const Dimension> dimensions) {
  const auto slots_of = [](const ArrayRun& run) { return run.array.bytes_.data() + header_bytes(run.array.rank_); };
  const auto bytes_of = [&](const ArrayRun& run) {
    return start_of_slot(slots_of(run), run.first + run.count) - start_of_slot(slots_of(run), run.first);
  };
  std::size_t size = 0;
  std::size_t payload_bytes = 0;
  for (const ArrayRun& run : runs) {
    if (run.count == 0) continue;
    size += run.times * run.count;
    payload_bytes += run.times * bytes_of(run);
  }
  if (size == 0) return "";
  const ArrayHeader header(size, dimensions);
  const std::size_t total = header.bytes() + size * kOffsetBytes + payload_bytes;
  check_value_size(total);
  char* const whole = arena.allocate(total);
  header.write(whole);

  char* offsets = whole + header.bytes();
  char* const payload = offsets + size * kOffsetBytes;
  std::uint32_t end = 0;
  for (const ArrayRun run : runs) {
    if (run.count == 0) continue;
    const char* slots = slots_of(run);
    const std::uint32_t start = start_of_slot(slots, run.first);
    const std::uint32_t bytes = bytes_of(run);
    for (std::size_t time = 0; time < run.times; ++time) {
      // No value is so large that a moved offset reaches the bit of a NULL.
      for (std::size_t i = 0; i < run.count; ++i)
        store_offset(offsets, i, load_offset(slots, run.first + i) - start + end);
      std::memcpy(payload + end, slots + run.array.size_ * kOffsetBytes + start, bytes);
      offsets += run.count * kOffsetBytes;
      end += bytes;
    }
  }
  return {whole, total};
}

std::string_view make_array(Arena& arena, Type element_type, std::span<const Element> elements,
                            std::span<const Dimension> dimensions) {
  if (elements.empty()) return "";
  const ArrayHeader header(elements.size(), dimensions);
  const Physical physical = element_type.physical();
  const std::span<char> bytes =
      write_slots(arena, header.bytes(), elements, [&](std::size_t /*index*/) { return physical; });
  header.write(bytes.data());
  return {bytes.data(), bytes.size()};
}

Value array_value(const Vector& elements) {
  std::vector<Element> slots(elements.size());
  for (std::size_t row = 0; row < elements.size(); ++row) {
    if (!elements.is_null(row)) slots[row] = elements.datum(row);
  }
  Arena arena;
  return {array_of(elements.type()), Datum::of(make_array(arena, elements.type(), slots))};
}

Vector array_elements(const Value& array) {
  const Type element_type = element_type_of(array.type()).value_or(array.type());
  if (array.is_null()) return {element_type, 0};
  Vector elements(element_type, view_array(array.datum(), array.type()).size());
  const ArrayView view(elements.arena().store(array.as<std::string_view>()), element_type);
  for (std::size_t i = 0; i < view.size(); ++i) {
    const Element element = view.at(i, elements.arena());
    element ? elements.set(i, *element) : elements.set_null(i);
  }
  return elements;
}

std::optional<Type> element_type_of(Type type) {
  if (type.is_array) return type.element();
  if (type.id == TypeId::Int2Vector) return types::Int2;
  if (type.id == TypeId::OidVector) return types::ObjectId;
  return std::nullopt;
}

std::string_view make_record(Arena& arena, Type record_type, std::span<const Element> fields) {
  const std::vector<Field>& declared = fields_of(record_type);
  const std::span<char> bytes =
      write_slots(arena, 0, fields, [&](std::size_t index) { return declared[index].type.physical(); });
  return {bytes.data(), bytes.size()};
}

Element record_field(std::string_view record, Type record_type, std::size_t index, Arena& scratch) {
  if (record.empty()) return std::nullopt;
  const std::vector<Field>& declared = fields_of(record_type);
  return read_slot(record.data(), declared.size(), index, declared[index].type.physical(), scratch);
}

const std::vector<Field>& fields_of(Type record_type) {
  if (record_type.detail == nullptr) throw unsupported("a record whose fields are not known");
  return record_type.detail->fields;
}

void check_rank(std::size_t rank) {
  if (rank <= kMaxArrayRank) return;
  throw SqlError(SqlState::ProgramLimitExceeded, "number of array dimensions ({}) exceeds the maximum allowed ({})",
                 rank, kMaxArrayRank);
}

std::size_t element_count(std::span<const Dimension> dimensions) {
  check_rank(dimensions.size());
  std::size_t count = dimensions.empty() ? 0 : 1;
  for (const Dimension dimension : dimensions) {
    count *= static_cast<std::uint32_t>(dimension.length);
    if (dimension.length < 0 || count > kMaxArrayElements) {
      throw SqlError(SqlState::ProgramLimitExceeded, "array size exceeds the maximum allowed ({})", kMaxArrayElements);
    }
    if (upper_bound_of(dimension) >= std::numeric_limits<std::int32_t>::max()) {
      throw SqlError(SqlState::ProgramLimitExceeded, "array lower bound is too large: {}", dimension.lower_bound);
    }
  }
  return count;
}

std::vector<Dimension> dimensions_of(const ArrayView& array) {
  std::vector<Dimension> dimensions;
  for (std::size_t i = 0; i < array.rank(); ++i) dimensions.push_back(array.dimension(i));
  return dimensions;
}

void append_elements(const ArrayView& array, Arena& scratch, std::vector<Element>& out) {
  const std::size_t first = out.size();
  out.resize(first + array.size());
  for (std::size_t i = 0; i < array.size(); ++i) out[first + i] = array.at(i, scratch);
}

void append_bounds(const ArrayView& array, std::string& out) {
  for (const Dimension dimension : dimensions_of(array)) {
    out += fmt::format("[{}:{}]", dimension.lower_bound, upper_bound_of(dimension));
  }
}

}  // namespace sluice
