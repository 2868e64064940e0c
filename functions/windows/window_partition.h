#pragma once

#include <array>
#include <span>

#include "functions/function.h"

namespace sluice {

struct RowRange {
  RowIndex begin = 0;
  RowIndex end = 0;  // never before `begin`

  RowIndex size() const { return end - begin; }
  bool operator==(const RowRange&) const = default;
};

// The rows of a frame, in order. Without an exclusion only the first piece has any.
using FramePieces = std::array<RowRange, 3>;

// The part of a partition that came before the rows at hand.
struct EarlierRows {
  std::int64_t count = 0;
  bool last_is_peer = false;     // of the first row at hand
  std::int64_t last_result = 0;  // of the same call
};

// One or more whole partitions, each in the window's order. A window function gives one value for each of their rows.
struct WindowPartition {
  std::size_t rows;
  std::span<const Vector> arguments;  // may be constant
  Type result_type;
  // For each row.
  std::span<const RowRange> partitions;
  std::span<const RowRange> peers;
  std::span<const FramePieces> frames;
  EarlierRows earlier = {};  // of the first partition
};

// Whether the function gives an int8 that depends only on the rows up to the current one. It may then be given
// partitions in pieces, and no frames.
bool numbers_rows(const Function& function);

}  // namespace sluice
