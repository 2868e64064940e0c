#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/type.h"

namespace sluice {

// What information_schema says of a type with its typmod; nullopt where the attribute does not apply.
std::optional<std::int64_t> maximum_characters(Type type);
std::optional<std::int64_t> maximum_octets(Type type);
std::optional<std::int64_t> numeric_precision(Type type);
std::optional<std::int64_t> numeric_radix(Type type);
std::optional<std::int64_t> numeric_scale(Type type);
std::optional<std::int64_t> datetime_precision(Type type);
std::optional<std::string> interval_fields_text(Type type);

}  // namespace sluice
