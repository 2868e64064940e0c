#pragma once

#include <cstdint>
#include <string_view>

namespace sluice {

// Of a source's transaction that may write.
enum class Isolation : std::uint8_t { ReadCommitted, RepeatableRead, Serializable };

constexpr std::string_view sql_name(Isolation level) {
  if (level == Isolation::ReadCommitted) return "READ COMMITTED";
  return level == Isolation::RepeatableRead ? "REPEATABLE READ" : "SERIALIZABLE";
}

}  // namespace sluice
