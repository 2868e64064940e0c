#include "executor/rows/sorter.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace sluice::execution {
namespace {

constexpr std::size_t kMostRunsMerged = 32;
constexpr std::size_t kSortingBytesPerRow = 28;

}  // namespace

// Reads sorted runs as one.
class Sorter::Merger {
 public:
  Merger(std::span<const OrderKey> order, std::span<SpillFile> runs) : order_(order) {
    for (SpillFile& run : runs) cursors_.push_back({std::move(run), {}, 0});
    for (Cursor& cursor : cursors_) {
      if (refill(cursor)) heap_.push_back(&cursor);
    }
    std::ranges::make_heap(heap_, later());
  }

  std::optional<Batch> next(std::size_t rows) {
    if (heap_.empty()) return std::nullopt;
    BatchBuilder merged(rows);
    while (merged.rows() < rows && !heap_.empty()) {
      std::ranges::pop_heap(heap_, later());
      Cursor& least = *heap_.back();
      merged.append_row(least.batch, least.row);
      if (++least.row < least.batch.rows || refill(least)) {
        std::ranges::push_heap(heap_, later());
      } else {
        heap_.pop_back();
      }
    }
    return merged.finish();
  }

 private:
  struct Cursor {
    SpillFile run;
    Batch batch;
    std::size_t row;
  };
  struct Later {
    std::span<const OrderKey> order;
    bool operator()(const Cursor* left, const Cursor* right) const {
      const int sign = compare_rows(order, left->batch, left->row, right->batch, right->row);
      return sign != 0 ? sign > 0 : left > right;
    }
  };

  Later later() const { return {order_}; }
  static bool refill(Cursor& cursor) {
    cursor.batch = cursor.run.read_next().value_or(Batch());
    cursor.row = 0;
    return cursor.batch.rows != 0;
  }

  std::span<const OrderKey> order_;
  std::vector<Cursor> cursors_;
  std::vector<Cursor*> heap_;
};

Sorter::Sorter(const Context& context, std::span<const OrderKey> order, std::uint64_t wanted)
    : context_(context), order_(order), wanted_(wanted) {}

Sorter::~Sorter() = default;

void Sorter::add(Batch batch) {
  if (threshold_.rows == 0) {
    pending_.append(batch);
  } else {
    std::vector<RowIndex> candidates;
    for (RowIndex row = 0; row < batch.rows; ++row) {
      if (compare_rows(order_, batch, row, threshold_, 0) < 0) candidates.push_back(row);
    }
    pending_.append_rows(batch, candidates);
  }
  batch = {};
  if (pending_.rows() / 2 > wanted_ && pending_.rows() >= context_.batch_rows()) keep_only_wanted();
  if (context_.must_spill(pending_.footprint() + pending_.rows() * kSortingBytesPerRow)) spill();
}

void Sorter::sort_pending() {
  sorted_ = pending_.finish();
  sorted_order_ = ChargedArray<RowIndex>(sorted_.rows);
  std::iota(sorted_order_.begin(), sorted_order_.end(), 0);
  sort_rows(sorted_, order_, sorted_order_.span(), *context_.cancellation);
  if (sorted_.rows > wanted_) sorted_order_.resize(wanted_);
}

void Sorter::keep_only_wanted() {
  sort_pending();
  pending_.append_rows(sorted_, sorted_order_.span());
  if (wanted_ != 0) threshold_ = compacted(sorted_.slice(sorted_order_[wanted_ - 1], 1));
  sorted_ = {};
}

// Few enough that a batch of each run that is merged fits in memory.
std::size_t Sorter::rows_per_spilled_batch() const {
  constexpr std::size_t kMostBytes = std::size_t{256} << 10U;
  return std::clamp<std::size_t>(context_.memory_share(8 * kMostRunsMerged, kMostBytes) / widest_row_, 1, kBatchRows);
}

void Sorter::spill() {
  if (pending_.rows() == 0) return;
  sort_pending();
  widest_row_ = std::max(widest_row_, bytes_of(sorted_) / sorted_.rows);
  SpillFile& run = runs_.emplace_back();
  const std::size_t step = rows_per_spilled_batch();
  for (std::span<RowIndex> rest = sorted_order_.span(); !rest.empty();) {
    const std::size_t rows = std::min(step, rest.size());
    context_.spill(run, sorted_.gather(rest.first(rows)));
    rest = rest.subspan(rows);
  }
  sorted_ = {};
  sorted_order_ = {};
  if (runs_.size() >= 2 * kMostRunsMerged) merge_down();
}

// Merges the neighbouring runs that are shortest together, so that no row is rewritten often.
void Sorter::merge_down() {
  const std::size_t count = std::min(kMostRunsMerged, runs_.size() - kMostRunsMerged + 1);
  std::size_t first = 0;
  std::uint64_t fewest = kAll;
  for (std::size_t start = 0; start + count <= runs_.size(); ++start) {
    std::uint64_t rows = 0;
    for (const SpillFile& run : std::span(runs_).subspan(start, count)) rows += run.rows();
    if (rows < fewest) first = start;
    fewest = std::min(fewest, rows);
  }
  Merger merger(order_, std::span(runs_).subspan(first, count));
  SpillFile merged;
  while (const std::optional<Batch> batch = merger.next(rows_per_spilled_batch())) context_.spill(merged, *batch);
  const auto place = runs_.begin() + static_cast<std::ptrdiff_t>(first);
  *place = std::move(merged);
  runs_.erase(place + 1, place + static_cast<std::ptrdiff_t>(count));
}

std::optional<Batch> Sorter::next() {
  if (!std::exchange(reading_, true)) {
    spilled() ? spill() : sort_pending();
    while (runs_.size() > kMostRunsMerged) merge_down();
    if (spilled()) merger_ = std::make_unique<Merger>(order_, runs_);
  }
  context_.check_cancellation();
  const std::uint64_t left = (merger_ ? wanted_ : sorted_order_.size()) - given_;
  if (left == 0) return std::nullopt;
  const std::size_t rows = std::min<std::uint64_t>(left, context_.batch_rows());
  std::optional<Batch> batch = merger_ ? merger_->next(std::min(rows, 8 * rows_per_spilled_batch()))
                                       : sorted_.gather(sorted_order_.span().subspan(given_, rows));
  if (batch) given_ += batch->rows;
  return batch;
}

}  // namespace sluice::execution
