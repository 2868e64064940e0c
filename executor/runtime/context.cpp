#include "executor/runtime/context.h"

#include <algorithm>
#include <utility>

namespace sluice::execution {

std::size_t Context::lanes_for(std::size_t rows) const {
  constexpr std::size_t kBatchesPerLane = 16;
  return std::clamp<std::size_t>(rows / (kBatchesPerLane * batch_rows()), 1, run->degree());
}

Context Context::publishing(Published& item) const {
  item.outer_ = published;
  Context inner = *this;
  inner.published = &item;
  return inner;
}

void Context::record_memory(std::size_t bytes) const {
  raise_to(counters->peak_memory, bytes);
  counters->memory.store(bytes, std::memory_order_relaxed);
}

bool Context::must_spill(std::size_t bytes) const {
  constexpr std::size_t kNegligibleShare = 32;
  record_memory(bytes);
  MemoryGrant& grant = run->request().memory;
  return !grant.extend_to((grant.account()->used() + bytes) / 2 * 3) && bytes > grant.bytes() / kNegligibleShare;
}

std::size_t Context::memory_share(std::size_t shares, std::size_t most) const {
  return std::min(most, run->request().memory.bytes() / shares);
}

void Context::spill(SpillFile& file, const Batch& batch) const {
  check_cancellation();
  const std::size_t before = file.bytes();
  file.append(batch);
  add(counters->spilled_bytes, file.bytes() - before);
}

}  // namespace sluice::execution
