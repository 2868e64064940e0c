#include "executor/window/frames.h"

#include <algorithm>
#include <utility>

namespace sluice::execution {
namespace {

using Bound = WindowFrame::Bound;
using Unit = WindowFrame::Unit;
using Exclusion = WindowFrame::Exclusion;

// Gives each row of `within` the range of its neighbours with the same keys.
void find_runs(const Batch& batch, std::span<const OrderKey> keys, RowRange within, std::span<RowRange> runs) {
  for (RowRange run{within.begin, within.begin}; run.begin < within.end; run.begin = run.end) {
    run.end = first_not_nearby(run.begin + 1, within.end,
                               [&](std::size_t row) { return compare_rows(keys, batch, run.begin, batch, row) == 0; });
    std::ranges::fill(runs.subspan(run.begin, run.size()), run);
  }
}

Value checked_offset(const WindowFrame& frame, const Expr& expr, std::string_view which, const Context& context) {
  if (!expr) return {};
  Value offset = evaluate_once(expr, context.bindings());
  if (offset.is_null()) throw SqlError(SqlState::NullValueNotAllowed, "frame {} offset must not be null", which);
  if (frame.unit != Unit::Range && offset.as<std::int64_t>() < 0) {
    throw SqlError(SqlState::InvalidFrameOffset, "frame {} offset must not be negative", which);
  }
  return offset;
}

// How many rows or groups lie between the current one and the first that is at or past the edge.
std::int64_t distance_to(const FrameEdge& edge, const WindowBlock& block) {
  const auto offset = std::min(edge.offset.as<std::int64_t>(), static_cast<std::int64_t>(block.rows.rows));
  return (edge.following ? offset : -offset) + (edge.is_end ? 1 : 0);
}

void find_row_edges(const WindowBlock& block, const FrameEdge& edge, std::span<RowIndex> edges) {
  const std::int64_t distance = distance_to(edge, block);
  for (RowIndex row = 0; row < edges.size(); ++row) {
    edges[row] = std::clamp<std::int64_t>(row + distance, block.partitions[row].begin, block.partitions[row].end);
  }
}

void find_group_edges(const WindowBlock& block, const FrameEdge& edge, std::span<RowIndex> edges) {
  std::vector<RowIndex> starts;
  for (RowIndex row = 0; row < edges.size(); row = block.peers[row].end) starts.push_back(row);
  const auto groups = static_cast<std::int64_t>(starts.size());
  starts.push_back(edges.size());
  for (std::int64_t group = 0; group < groups; ++group) {
    const RowRange partition = block.partitions[starts[group]];
    const RowIndex start = starts[std::clamp<std::int64_t>(group + distance_to(edge, block), 0, groups)];
    std::fill(edges.begin() + starts[group], edges.begin() + starts[group + 1],
              std::clamp(start, partition.begin, partition.end));
  }
}

FramePieces without_excluded(RowRange frame, Exclusion exclusion, RowIndex row, RowRange peers) {
  if (exclusion == Exclusion::None) return {frame};
  const auto clipped = [&](RowIndex begin, RowIndex end) {
    return RowRange{std::clamp(begin, frame.begin, frame.end), std::clamp(end, frame.begin, frame.end)};
  };
  const RowRange gap = exclusion == Exclusion::CurrentRow ? RowRange{row, row + 1} : peers;
  return {clipped(frame.begin, gap.begin), exclusion == Exclusion::Ties ? clipped(row, row + 1) : RowRange(),
          clipped(gap.end, frame.end)};
}

}  // namespace

WindowBlock::WindowBlock(Batch sorted, std::span<const OrderKey> partition_keys, std::span<const OrderKey> order_keys)
    : rows(std::move(sorted)), order(order_keys), partitions(rows.rows), peers(rows.rows) {
  find_runs(rows, partition_keys, {0, static_cast<RowIndex>(rows.rows)}, partitions.span());
  for (RowIndex row = 0; row < rows.rows; row = partitions[row].end)
    find_runs(rows, order, partitions[row], peers.span());
}

FrameFinder::FrameFinder(const WindowFrame& frame, const Context& context)
    : frame_(frame),
      context_(context),
      start_offset_(checked_offset(frame, frame.start_offset, "starting", context)),
      end_offset_(checked_offset(frame, frame.end_offset, "ending", context)) {}

ChargedArray<RowIndex> FrameFinder::edges(const WindowBlock& block, bool is_end) const {
  ChargedArray<RowIndex> edges(block.rows.rows);
  const Bound bound = is_end ? frame_.end : frame_.start;
  if (bound == Bound::Preceding || bound == Bound::Following) {
    const FrameEdge edge{is_end ? end_offset_ : start_offset_, is_end, bound == Bound::Following};
    switch (frame_.unit) {
      case Unit::Rows: find_row_edges(block, edge, edges.span()); break;
      case Unit::Groups: find_group_edges(block, edge, edges.span()); break;
      case Unit::Range: find_range_edges(block, edge, context_, edges.span()); break;
    }
    return edges;
  }
  for (RowIndex row = 0; row < edges.size(); ++row) {
    const RowRange current = frame_.unit == Unit::Rows ? RowRange{row, row + 1} : block.peers[row];
    const RowRange extent = bound == Bound::CurrentRow ? current : block.partitions[row];
    edges[row] = is_end ? extent.end : extent.begin;
  }
  return edges;
}

ChargedArray<FramePieces> FrameFinder::frames_of(const WindowBlock& block) const {
  const ChargedArray<RowIndex> starts = edges(block, false);
  const ChargedArray<RowIndex> ends = edges(block, true);
  ChargedArray<FramePieces> frames(block.rows.rows);
  for (RowIndex row = 0; row < frames.size(); ++row) {
    const RowRange frame{starts[row], std::max(starts[row], ends[row])};
    frames[row] = without_excluded(frame, frame_.exclusion, row, block.peers[row]);
  }
  return frames;
}

}  // namespace sluice::execution
