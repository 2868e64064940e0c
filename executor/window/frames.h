#pragma once

#include "executor/rows/charged_array.h"
#include "executor/rows/row_order.h"
#include "executor/runtime/context.h"
#include "functions/windows/window_partition.h"

namespace sluice::execution {

// Whole partitions, in the window's order.
struct WindowBlock {
  WindowBlock(Batch sorted, std::span<const OrderKey> partition_keys, std::span<const OrderKey> order_keys);

  Batch rows;
  std::span<const OrderKey> order;
  ChargedArray<RowRange> partitions;  // for each row
  ChargedArray<RowRange> peers;
};

// A frame clause with its offsets evaluated and checked.
class FrameFinder {
 public:
  FrameFinder(const WindowFrame& frame, const Context& context);

  ChargedArray<FramePieces> frames_of(const WindowBlock& block) const;

 private:
  // For each row, where its frame starts, or ends (exclusive).
  ChargedArray<RowIndex> edges(const WindowBlock& block, bool is_end) const;

  const WindowFrame& frame_;
  const Context& context_;
  Value start_offset_;
  Value end_offset_;
};

// One edge of a frame, at some distance from the current row.
struct FrameEdge {
  const Value& offset;
  bool is_end;
  bool following;
};

// Sets each row's edge for RANGE with an offset.
void find_range_edges(const WindowBlock& block, const FrameEdge& edge, const Context& context,
                      std::span<RowIndex> edges);

}  // namespace sluice::execution
