#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "connectors/row_stream.h"

namespace sluice {

// The rows of a local table whose parts can be read in any order, by several threads at once, or be skipped.
class PartedRows : public RowStream {
 public:
  // Of the values that are not NULL. With none, `least` is above `greatest`.
  struct Range {
    std::int64_t least;
    std::int64_t greatest;
  };

  virtual std::size_t parts() const = 0;
  virtual Batch read(std::size_t part) const = 0;
  // `column` counts those of the stream, and is stored as an integer.
  virtual Range range(std::size_t part, std::size_t column) const = 0;

  std::optional<Batch> next() final { return next_ < parts() ? std::optional(read(next_++)) : std::nullopt; }

 private:
  std::size_t next_ = 0;
};

}  // namespace sluice
