#pragma once

#include <optional>
#include <span>

#include "catalog/table.h"
#include "core/vector.h"

namespace sluice {

// Rows as they arrive. Used by one thread at a time. Destroying it early stops the work behind it.
class RowStream {
 public:
  virtual ~RowStream() = default;
  // Blocks for the next batch, which has at least one row; nullopt at the end.
  virtual std::optional<Batch> next() = 0;
  virtual std::uint64_t bytes_read() const { return 0; }
};

// The rows of the tables that the gateway holds itself: system and temporary ones. Thread-safe.
class LocalTables {
 public:
  virtual ~LocalTables() = default;
  virtual std::unique_ptr<RowStream> scan(const Table& table, std::span<const int> columns) = 0;
};

}  // namespace sluice
