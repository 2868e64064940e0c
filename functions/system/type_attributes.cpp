#include "functions/system/type_attributes.h"

#include <algorithm>

#include "core/text/ascii.h"
#include "core/time/interval.h"

namespace sluice {

std::optional<std::int64_t> maximum_characters(Type type) {
  if (type.typmod < 0 || !(type.is(TypeId::Varchar) || type.is(TypeId::Bpchar))) return std::nullopt;
  return typmod_length(type.typmod);
}

std::optional<std::int64_t> maximum_octets(Type type) {
  if (!is_string(type) || type.is(TypeId::Name)) return std::nullopt;
  const std::optional<std::int64_t> characters = maximum_characters(type);
  return characters ? *characters * 4 : 1 << 30;
}

std::optional<std::int64_t> numeric_precision(Type type) {
  if (is_integer(type)) return info_of(type.id).length * 8;
  if (is_float(type)) return type.id == TypeId::Float4 ? 24 : 53;
  if (type.is(TypeId::Numeric) && type.typmod >= 0) return typmod_precision(type.typmod);
  return std::nullopt;
}

std::optional<std::int64_t> numeric_radix(Type type) {
  if (is_integer(type) || is_float(type)) return 2;
  return type.is(TypeId::Numeric) ? std::optional<std::int64_t>(10) : std::nullopt;
}

std::optional<std::int64_t> numeric_scale(Type type) {
  if (is_integer(type)) return 0;
  if (type.is(TypeId::Numeric) && type.typmod >= 0) return typmod_scale(type.typmod);
  return std::nullopt;
}

std::optional<std::int64_t> datetime_precision(Type type) {
  if (type.is(TypeId::Date)) return 0;
  if (type.is(TypeId::Interval)) return std::min(interval_precision(type.typmod), 6);
  if (type.is_array || type.id < TypeId::Time || type.id > TypeId::TimestampTz) return std::nullopt;
  return type.typmod < 0 ? 6 : type.typmod;
}

std::optional<std::string> interval_fields_text(Type type) {
  if (!type.is(TypeId::Interval) || interval_fields(type.typmod) == kIntervalAllFields) return std::nullopt;
  const std::string name = type_name_with_typmod(type);
  return ascii_upper(name.substr(name.find(' ') + 1));
}

}  // namespace sluice
