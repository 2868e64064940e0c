#pragma once

#include <vector>

#include "executor/runtime/context.h"

namespace sluice::execution {

// Batches that are kept to be read again: in memory while there is room, and then on disk.
class BatchLog {
 public:
  explicit BatchLog(const Context& context) : context_(context) {}

  void append(Batch batch);
  void clear();
  std::size_t size() const { return spilled_.batches() + held_.size(); }
  Batch at(std::size_t index) const;

 private:
  Context context_;
  SpillFile spilled_;  // the earliest ones
  std::vector<Batch> held_;
  std::size_t held_bytes_ = 0;
};

}  // namespace sluice::execution
