#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/spill_file.h"

namespace sluice {

// A copy of the rows that keeps nothing else alive.
Batch concatenate(std::initializer_list<const Batch*> batches);

// Batches that a session keeps: the first few megabytes in memory, and the rest on disk. Thread-safe.
class BatchStore {
 public:
  BatchStore(std::shared_ptr<MemoryAccount> memory, std::size_t disk_limit)
      : memory_(std::move(memory)), disk_limit_(disk_limit) {}

  std::size_t append(const Batch& batch);  // gives its index; throws 53400 past the limit
  Batch at(std::size_t index) const;
  bool memory_full() const;

 private:
  std::shared_ptr<MemoryAccount> memory_;
  std::size_t disk_limit_;
  mutable std::mutex mutex_;
  std::vector<Batch> in_memory_;
  std::size_t bytes_in_memory_ = 0;
  SpillFile on_disk_;
};

}  // namespace sluice
