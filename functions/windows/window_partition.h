#pragma once

#include <array>
#include <span>

#include "core/vector.h"

namespace sluice {

struct RowRange {
  RowIndex begin = 0;
  RowIndex end = 0;  // never before `begin`

  RowIndex size() const { return end - begin; }
  bool operator==(const RowRange&) const = default;
};

// The rows of a frame, in order. Without an exclusion only the first piece has any.
using FramePieces = std::array<RowRange, 3>;

// One or more whole partitions, each in the window's order. A window function gives one value for each of their rows.
struct WindowPartition {
  std::size_t rows;
  std::span<const Vector> arguments;  // may be constant
  Type result_type;
  // For each row.
  std::span<const RowRange> partitions;
  std::span<const RowRange> peers;
  std::span<const FramePieces> frames;
};

}  // namespace sluice
