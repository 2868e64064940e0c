#pragma once

#include <vector>

#include "executor/rows/batches.h"
#include "executor/runtime/context.h"

namespace sluice::execution {

// Deals rows out to files.
class Partitioner {
 public:
  Partitioner(const Context& context, std::size_t partitions);

  // Each of `rows` goes to partition_of(row).
  template <class PartitionOf>
  void add(const Batch& batch, Selection rows, PartitionOf partition_of) {
    std::vector<std::vector<RowIndex>> dealt(files_.size());
    for (const RowIndex row : rows) dealt[partition_of(row)].push_back(row);
    for (std::size_t partition = 0; partition < dealt.size(); ++partition) append(partition, batch, dealt[partition]);
  }

  std::vector<SpillFile> finish();

 private:
  void append(std::size_t partition, const Batch& batch, Selection rows);

  Context context_;
  std::size_t buffer_bytes_;
  std::vector<BatchBuilder> buffers_;
  std::vector<SpillFile> files_;
};

}  // namespace sluice::execution
