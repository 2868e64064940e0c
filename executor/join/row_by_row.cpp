// Runs the right input once for each left row, which is held while the result streams past it.

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "executor/join/matcher.h"

namespace sluice::execution {
namespace {

// The right input's results, by the outer values that gave them. When full, it takes no more.
class ResultCache {
 public:
  struct Entry {
    std::vector<Value> outer_values;
    std::vector<Batch> batches;
    std::size_t bytes = 0;
  };

  explicit ResultCache(std::size_t room) : room_(room) {}

  // 1.5 and 1.50 are equal but may give different results, so values must be identical.
  const Entry* find(std::uint64_t hash, const std::vector<Value>& outer_values) const {
    const auto [first, last] = entries_.equal_range(hash);
    const auto found = std::find_if(first, last, [&](const auto& entry) {
      return std::ranges::equal(entry.second.outer_values, outer_values, &Value::identical);
    });
    return found == last ? nullptr : &found->second;
  }

  bool has_room_for(const Entry& entry) const { return used_ + entry.bytes < room_; }
  void add(std::uint64_t hash, Entry entry) {
    used_ += entry.bytes;
    entries_.emplace(hash, std::move(entry));
  }

 private:
  std::size_t room_;
  std::size_t used_ = 0;
  std::unordered_multimap<std::uint64_t, Entry> entries_;
};

class RowByRowFlow final : public Flow {
 public:
  RowByRowFlow(const JoinSpec& spec, const Context& context)
      : spec_(spec),
        context_(context),
        permit_(*context.run),
        left_(spec.sides[Left].stage.open_single_lane(context)),
        cache_(spec.step.repeatable ? context.memory_share(8, kMostCachedBytes) : 0) {
    if (context.outer_row != nullptr) outer_row_ = *context.outer_row;
  }

  std::size_t prepare() override { return left_->prepare(); }

  // Batches start small and grow, so that a Limit above does not pay for many runs that it has no use for.
  std::optional<Batch> next(std::size_t /*lane*/) override {
    BatchBuilder result;
    while (result.rows() < target_rows_) {
      context_.check_cancellation();
      const std::optional<Batch> batch = step();
      if (!batch) break;
      if (batch->rows != 0) result.append(*batch);
    }
    target_rows_ = std::min(target_rows_ + target_rows_ / 4 + 1, context_.batch_rows());
    if (result.rows() == 0) return std::nullopt;
    return result.finish();
  }

 private:
  static constexpr std::size_t kMostCachedBytes = std::size_t{32} << 20U;
  static constexpr std::size_t kOverheadBytes = 256;  // of a cache entry, and of each of its columns

  std::optional<Batch> step() {
    if (!held_ && !start_row()) return std::nullopt;
    if (std::optional<Batch> batch = matcher_ ? matcher_->next() : std::nullopt) return batch;
    matcher_.reset();
    const bool settled = !spec_.gives_pairs() && held_->match_of(0) == Match::Found;
    if (std::optional<Batch> batch = settled ? std::nullopt : next_right_batch()) {
      matcher_.emplace(*held_, std::move(*batch), context_);
      return Batch();
    }
    // A part of the result serves other rows too only if any one row of it is a match.
    const bool reusable = !settled || (!spec_.tests_pairs() && !spec_.sides[Left].mark_key);
    if (recording_ && reusable) cache_.add(hash_, std::move(*recording_));
    Batch lone = held_->next_lone_rows().value_or(Batch());
    held_.reset();
    right_.reset();
    return lone;
  }

  bool start_row() {
    if (row_ == left_batch_.rows) {
      const std::optional<Batch> batch = left_->next(0);
      if (!batch) return false;
      left_batch_ = spec_.sides[Left].projection.apply(*batch, context_.bindings());
      row_ = 0;
    }
    const HeldRows& held = held_.emplace(spec_, Left, left_batch_.slice(row_++, 1), context_);
    const HashedKeys outer(pick_columns(held.rows(), spec_.outer_columns));
    std::vector<Value> values;
    for (const Vector& column : outer.batch.columns) values.push_back(column.value(0));
    hash_ = outer.hashes[0];
    cached_ = cache_.find(hash_, values);
    replayed_ = 0;
    recording_.reset();
    if (cached_ != nullptr) return true;
    run_right_input(values);
    recording_ = ResultCache::Entry{std::move(values), {}, kOverheadBytes + bytes_of(outer.batch)};
    if (!cache_.has_room_for(*recording_)) recording_.reset();
    return true;
  }

  void run_right_input(const std::vector<Value>& outer_values) {
    for (std::size_t index = 0; index < outer_values.size(); ++index) {
      outer_row_[spec_.step.outer_columns[index].id] = outer_values[index];
    }
    Context inner = context_;
    inner.outer_row = &outer_row_;
    right_ = spec_.sides[Right].stage.open_single_lane(inner);
    right_->prepare();
  }

  std::optional<Batch> next_right_batch() {
    if (cached_ != nullptr) {
      if (replayed_ == cached_->batches.size()) return std::nullopt;
      return cached_->batches[replayed_++];
    }
    std::optional<Batch> batch = right_->next(0);
    if (!batch) return std::nullopt;
    batch = spec_.sides[Right].projection.apply(*batch, context_.bindings());
    if (recording_) {
      const Batch& kept = recording_->batches.emplace_back(compacted(*batch));
      recording_->bytes += kept.footprint() + kOverheadBytes * kept.columns.size() + sizeof kept;
      if (!cache_.has_room_for(*recording_)) recording_.reset();
    }
    return batch;
  }

  const JoinSpec& spec_;
  Context context_;
  QueryPermit permit_;
  FlowPtr left_;
  Batch left_batch_;
  std::size_t row_ = 0;
  std::size_t target_rows_ = 1;
  OuterRow outer_row_;
  ResultCache cache_;

  // For the present left row.
  std::optional<HeldRows> held_;
  std::optional<Matcher> matcher_;
  FlowPtr right_;
  std::uint64_t hash_ = 0;
  const ResultCache::Entry* cached_ = nullptr;
  std::size_t replayed_ = 0;
  std::optional<ResultCache::Entry> recording_;
};

}  // namespace

FlowPtr open_row_by_row_join(const JoinSpec& spec, const Context& context) {
  return std::make_unique<RowByRowFlow>(spec, context);
}

}  // namespace sluice::execution
