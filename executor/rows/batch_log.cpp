#include "executor/rows/batch_log.h"

#include <utility>

#include "executor/rows/batches.h"

namespace sluice::execution {

void BatchLog::append(Batch batch) {
  held_bytes_ += held_.emplace_back(compacted(std::move(batch))).footprint();
  if (!context_.must_spill(held_bytes_)) return;
  for (const Batch& held : held_) context_.spill(spilled_, held);
  held_.clear();
  held_bytes_ = 0;
}

void BatchLog::clear() {
  if (spilled_.batches() != 0) spilled_ = {};
  held_.clear();
  held_bytes_ = 0;
}

Batch BatchLog::at(std::size_t index) const {
  return index < spilled_.batches() ? spilled_.read(index) : held_[index - spilled_.batches()];
}

}  // namespace sluice::execution
