#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "core/memory.h"

// The memory that a client's messages take. docs/limits.md states the figures.
namespace sluice {

// Less than this is not worth the counting, and a short statement has to run when memory is tight.
inline constexpr std::size_t kUnchargedBytes = std::size_t{16} << 10U;

// About the memory that it takes to parse and bind this text. Throws 54000 when the text is too long.
std::size_t memory_for_sql(std::string_view text);

// Holds `bytes` against the account, unless they are few. Throws 53200 when it has no room.
void charge_for_input(MemoryCharge& charge, const std::shared_ptr<MemoryAccount>& account, std::size_t bytes);

// The same object, which keeps the charge for as long as it lives.
template <class T>
std::shared_ptr<T> holding(MemoryCharge charge, std::shared_ptr<T> object) {
  if (charge.bytes() == 0) return object;
  const auto both = std::make_shared<std::pair<MemoryCharge, std::shared_ptr<T>>>(std::move(charge), std::move(object));
  return {both, both->second.get()};
}

}  // namespace sluice
