#include "executor/window/frame_aggregates.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "executor/rows/batches.h"
#include "executor/rows/charged_array.h"

namespace sluice::execution {
namespace {

constexpr RowIndex kFanOut = 8;

// Items [begin, end) of some level, that are to be folded into a group.
struct Contribution {
  RowRange items;
  RowIndex group;
};

class FrameAggregator {
 public:
  FrameAggregator(const CallInput& call, const Batch& rows, const Context& context) : call_(call), context_(context) {
    const std::optional<std::vector<RowIndex>> passed = call.filter(rows, context.bindings());
    arguments_ = {call.arguments(rows, passed, context.bindings()), passed ? passed->size() : rows.rows};
    if (!passed) return;
    passed_before_ = ChargedArray<RowIndex>(rows.rows + 1, 0);
    for (const RowIndex row : *passed) passed_before_[row + 1] = 1;
    std::partial_sum(passed_before_.begin(), passed_before_.end(), passed_before_.begin());
  }

  // Each frame either starts past the end of the one before it, or starts with it and only adds rows.
  void aggregate_growing(std::span<const FramePieces> frames, VectorBuilder& results) const {
    std::unique_ptr<Accumulator> running;
    RowRange folded;
    for (const FramePieces& frame : frames) {
      const RowRange rows = arguments_in(frame[0]);
      if (!running || rows.begin != folded.begin || rows.end < folded.end) {
        running = make_accumulator(1);
        folded = {rows.begin, rows.begin};
      }
      fold_rows({{{folded.end, rows.end}, 0}}, *running);
      folded.end = rows.end;
      results.append_all(running->finish(0, 1));
    }
  }

  void aggregate_each_from_its_rows(std::span<const FramePieces> frames, VectorBuilder& results) const {
    aggregate_in_batches(frames, results, [&](const auto& pieces, Accumulator& into) { fold_rows(pieces, into); });
  }

  // Each level of the tree holds the aggregates of runs of kFanOut items of the level below; the lowest is the rows.
  void aggregate_by_tree(std::span<const FramePieces> frames, std::size_t longest, VectorBuilder& results) {
    for (std::size_t items = arguments_.rows; longest >= 2 * kFanOut; items /= kFanOut, longest /= kFanOut) {
      std::vector<Contribution> runs;
      for (RowIndex node = 0; node < items / kFanOut; ++node)
        runs.push_back({{node * kFanOut, (node + 1) * kFanOut}, node});
      std::unique_ptr<Accumulator> level = make_accumulator(runs.size());
      fold_items(levels_.size(), runs, *level);
      levels_.push_back(std::move(level));
    }
    aggregate_in_batches(frames, results,
                         [&](const auto& pieces, Accumulator& into) { fold_by_tree(0, pieces, into); });
  }

 private:
  std::unique_ptr<Accumulator> make_accumulator(std::size_t groups) const {
    std::unique_ptr<Accumulator> accumulator = call_.make_accumulator(context_.bindings().context);
    accumulator->resize(groups);
    return accumulator;
  }

  RowRange arguments_in(RowRange rows) const {
    return passed_before_.size() == 0 ? rows : RowRange{passed_before_[rows.begin], passed_before_[rows.end]};
  }

  template <class Fold>
  void aggregate_in_batches(std::span<const FramePieces> frames, VectorBuilder& results, Fold fold) const {
    for (std::size_t first = 0; first < frames.size(); first += kBatchRows) {
      const std::size_t count = std::min(kBatchRows, frames.size() - first);
      const std::unique_ptr<Accumulator> accumulator = make_accumulator(count);
      for (std::size_t piece = 0; piece < FramePieces().size(); ++piece) {
        std::vector<Contribution> pieces;
        for (RowIndex group = 0; group < count; ++group) {
          const RowRange rows = arguments_in(frames[first + group][piece]);
          if (rows.size() != 0) pieces.push_back({rows, group});
        }
        fold(pieces, *accumulator);
      }
      results.append_all(accumulator->finish(0, count));
    }
  }

  // Keeps each group's rows in order: the loose items in front, the whole runs from the level above, then those behind.
  void fold_by_tree(std::size_t level, const std::vector<Contribution>& ranges, Accumulator& into) const {
    std::vector<Contribution> front;
    std::vector<Contribution> middle;
    std::vector<Contribution> back;
    for (const auto& [items, group] : ranges) {
      const RowRange runs{(items.begin + kFanOut - 1) / kFanOut, items.end / kFanOut};
      if (level == levels_.size() || runs.begin >= runs.end) {
        front.push_back({items, group});
        continue;
      }
      front.push_back({{items.begin, runs.begin * kFanOut}, group});
      middle.push_back({runs, group});
      back.push_back({{runs.end * kFanOut, items.end}, group});
    }
    fold_items(level, front, into);
    if (!middle.empty()) fold_by_tree(level + 1, middle, into);
    fold_items(level, back, into);
  }

  void fold_rows(const std::vector<Contribution>& ranges, Accumulator& into) const { fold_items(0, ranges, into); }

  void fold_items(std::size_t level, const std::vector<Contribution>& ranges, Accumulator& into) const {
    std::vector<RowIndex> items;
    std::vector<RowIndex> groups;
    const auto flush = [&] {
      context_.check_cancellation();
      if (level != 0) {
        into.merge(*levels_[level - 1], items, groups);
      } else {
        into.update((ranges.size() == 1 ? arguments_.slice(items[0], items.size()) : arguments_.gather(items)).columns,
                    groups);
      }
      items.clear();
      groups.clear();
    };
    for (const Contribution& range : ranges) {
      for (RowIndex item = range.items.begin; item < range.items.end; ++item) {
        items.push_back(item);
        groups.push_back(range.group);
        if (items.size() == kBatchRows) flush();
      }
    }
    if (!items.empty()) flush();
  }

  const CallInput& call_;
  const Context& context_;
  Batch arguments_;                       // of the rows that pass the FILTER
  ChargedArray<RowIndex> passed_before_;  // for each row, if there is a FILTER
  std::vector<std::unique_ptr<Accumulator>> levels_;
};

// The frames that differ from the one before, and what they are like.
struct DistinctFrames {
  explicit DistinctFrames(std::span<const FramePieces> all) : frames(all.size()), frame_of_row(all.size()) {
    std::size_t count = 0;
    for (std::size_t row = 0; row < all.size(); ++row) {
      if (row == 0 || all[row] != all[row - 1]) {
        frames[count++] = all[row];
        describe(all[row], row == 0 ? RowRange() : all[row - 1][0]);
      }
      frame_of_row[row] = count - 1;
    }
    frames.resize(count);
  }

  void describe(const FramePieces& frame, RowRange before) {
    for (const RowRange piece : frame) {
      total_rows += piece.size();
      longest = std::max<std::size_t>(longest, piece.size());
    }
    const bool extends = frame[0].begin == before.begin && frame[0].end >= before.end;
    growing = growing && frame[1].size() + frame[2].size() == 0 && (extends || frame[0].begin >= before.end);
  }

  ChargedArray<FramePieces> frames;
  ChargedArray<RowIndex> frame_of_row;
  std::size_t total_rows = 0;
  std::size_t longest = 0;
  bool growing = true;
};

}  // namespace

Vector aggregate_frames(const CallInput& call, const Batch& rows, std::span<const FramePieces> frames,
                        const Context& context) {
  constexpr std::size_t kAffordableRowsPerRow = 16;
  const DistinctFrames distinct(frames);
  FrameAggregator aggregator(call, rows, context);
  VectorBuilder results(call.result_type(), distinct.frames.size());
  if (distinct.total_rows <= kAffordableRowsPerRow * rows.rows) {
    aggregator.aggregate_each_from_its_rows(distinct.frames.span(), results);
  } else if (distinct.growing) {
    aggregator.aggregate_growing(distinct.frames.span(), results);
  } else {
    aggregator.aggregate_by_tree(distinct.frames.span(), distinct.longest, results);
  }
  return results.finish().gather(distinct.frame_of_row.span());
}

}  // namespace sluice::execution
