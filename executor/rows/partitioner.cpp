#include "executor/rows/partitioner.h"

#include <utility>

namespace sluice::execution {
namespace {

constexpr std::size_t kMostBufferBytes = std::size_t{256} << 10U;

}  // namespace

Partitioner::Partitioner(const Context& context, std::size_t partitions)
    : context_(context),
      buffer_bytes_(context.memory_share(16 * partitions, kMostBufferBytes)),
      buffers_(partitions),
      files_(partitions) {}

void Partitioner::append(std::size_t partition, const Batch& batch, Selection rows) {
  if (rows.empty()) return;
  BatchBuilder& buffer = buffers_[partition];
  buffer.append_rows(batch, rows);
  if (buffer.rows() >= kBatchRows || buffer.footprint() >= buffer_bytes_) {
    context_.spill(files_[partition], buffer.finish());
  }
}

std::vector<SpillFile> Partitioner::finish() {
  for (std::size_t partition = 0; partition < files_.size(); ++partition) {
    if (buffers_[partition].rows() != 0) context_.spill(files_[partition], buffers_[partition].finish());
  }
  return std::move(files_);
}

}  // namespace sluice::execution
