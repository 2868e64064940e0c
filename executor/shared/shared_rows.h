#pragma once

#include <optional>

#include "executor/rows/batch_log.h"
#include "executor/runtime/flow.h"

namespace sluice::execution {

// Rows that any number of readers go through, each at its own pace. Thread-safe.
class SharedRows : public Published {
 public:
  using Published::Published;
  virtual void announce_reader() {}
  virtual std::optional<Batch> batch_at(std::size_t index) = 0;
};

// The rows that one run of a Recursion's step, or of a body that runs on blocks, reads.
class Round final : public SharedRows {
 public:
  Round(std::uint32_t handle, const Context& context) : SharedRows(handle), log(context) {}
  std::optional<Batch> batch_at(std::size_t index) override {
    if (index >= log.size()) return std::nullopt;
    return log.at(index);
  }

  BatchLog log;
};

}  // namespace sluice::execution
