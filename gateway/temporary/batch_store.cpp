#include "gateway/temporary/batch_store.h"

#include "core/error.h"

namespace sluice {
namespace {

constexpr std::size_t kMemoryBytes = std::size_t{4} << 20U;

}  // namespace

Batch concatenate(std::initializer_list<const Batch*> batches) {
  Batch result;
  for (const Batch* batch : batches) result.rows += batch->rows;
  const Batch& last = **std::prev(batches.end());
  for (std::size_t column = 0; column < last.columns.size(); ++column) {
    VectorBuilder builder(last.columns[column].type(), result.rows);
    for (const Batch* batch : batches) {
      if (batch->rows > 0) builder.append_all(batch->columns[column]);
    }
    result.columns.push_back(builder.finish());
  }
  return result;
}

std::size_t BatchStore::append(const Batch& batch) {
  const std::lock_guard lock(mutex_);
  if (bytes_in_memory_ < kMemoryBytes) {
    const MemoryScope scope(memory_);
    in_memory_.push_back(concatenate({&batch}));
    bytes_in_memory_ += sizeof(Batch) + in_memory_.back().footprint();
    return in_memory_.size() - 1;
  }
  if (on_disk_.bytes() >= disk_limit_) {
    throw SqlError(SqlState::ConfigurationLimitExceeded, "temporary file size exceeds temp_file_limit ({}kB)",
                   disk_limit_ >> 10U);
  }
  return in_memory_.size() + on_disk_.append(batch);
}

Batch BatchStore::at(std::size_t index) const {
  const std::lock_guard lock(mutex_);
  return index < in_memory_.size() ? in_memory_[index] : on_disk_.read(index - in_memory_.size());
}

bool BatchStore::memory_full() const {
  const std::lock_guard lock(mutex_);
  return bytes_in_memory_ >= kMemoryBytes;
}

}  // namespace sluice
