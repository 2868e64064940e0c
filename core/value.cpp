#include "core/value.h"

namespace sluice {
namespace {

std::string_view out_of_line_bytes(Physical physical, Datum datum) {
  if (physical == Physical::Bytes) return datum.as<std::string_view>();
  if (physical != Physical::Numeric) return {};
  const auto number = datum.as<NumericValue>();
  if (number.kind != NumericValue::Kind::Big) return {};
  return {reinterpret_cast<const char*>(number.limbs), number.limb_bytes()};
}

Datum moved_to(void* place, std::string_view bytes, Physical physical, Datum datum) {
  std::memcpy(place, bytes.data(), bytes.size());
  if (physical == Physical::Bytes) return Datum::of(std::string_view(static_cast<const char*>(place), bytes.size()));
  auto number = datum.as<NumericValue>();
  number.limbs = static_cast<const std::uint64_t*>(place);
  return Datum::of(number);
}

}  // namespace

Datum copy_into(Arena& arena, Physical physical, Datum datum) {
  const std::string_view bytes = out_of_line_bytes(physical, datum);
  if (physical == Physical::Bytes) return Datum::of(arena.store(bytes));
  return bytes.empty() ? datum : moved_to(arena.allocate_aligned(bytes.size()), bytes, physical, datum);
}

Value::Value(Type type, Datum datum) : type_(type), null_(false), datum_(datum) {
  const std::string_view bytes = out_of_line_bytes(type.physical(), datum);
  if (bytes.empty()) {
    if (type.physical() == Physical::Bytes) datum_ = Datum::of(std::string_view(""));
    return;
  }
  auto storage = std::make_shared<std::uint64_t[]>((bytes.size() + 7) / 8);
  datum_ = moved_to(storage.get(), bytes, type.physical(), datum);
  storage_ = std::move(storage);
}

Value Value::null(Type type) {
  Value value;
  value.type_ = type;
  return value;
}

bool Value::identical(const Value& other) const {
  if (type_ != other.type_ || null_ != other.null_) return false;
  if (null_) return true;
  const Physical physical = type_.physical();
  if (out_of_line_bytes(physical, datum_) != out_of_line_bytes(physical, other.datum_)) return false;
  switch (physical) {
    case Physical::Int:
    case Physical::Float: return as<std::int64_t>() == other.as<std::int64_t>();
    case Physical::Interval: return std::memcmp(&datum_, &other.datum_, sizeof datum_) == 0;
    case Physical::Bytes: return true;
    case Physical::Numeric: break;
  }
  const auto mine = as<NumericValue>();
  const auto theirs = other.as<NumericValue>();
  if (mine.kind != theirs.kind || mine.scale != theirs.scale) return false;
  if (mine.kind == NumericValue::Kind::Big) return mine.negative == theirs.negative;
  return mine.kind != NumericValue::Kind::Small || mine.coefficient == theirs.coefficient;
}

}  // namespace sluice
