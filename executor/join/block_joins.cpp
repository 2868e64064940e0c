#include "executor/join/block_joins.h"

#include <algorithm>
#include <utility>

#include "executor/join/matcher.h"
#include "executor/rows/partitioner.h"

namespace sluice::execution {
namespace {

class BlockJoin : public Flow {
 public:
  std::size_t prepare() final { return 1; }

  std::optional<Batch> next(std::size_t /*lane*/) final {
    if (matcher_) {
      if (std::optional<Batch> batch = matcher_->next()) return batch;
      matcher_.reset();
    }
    if (streaming_) {
      streaming_ = match_next_batch();
      return Batch();
    }
    if (std::optional<Batch> batch = held_ ? held_->next_lone_rows() : std::nullopt) return batch;
    held_.reset();
    streaming_ = hold_next_block();
    return streaming_ ? std::optional(Batch()) : std::nullopt;
  }

 protected:
  BlockJoin(const JoinSpec& spec, const Context& context) : spec_(spec), context_(context) {}

  // These set `held_` and `matcher_`, or return false when there is no more.
  virtual bool hold_next_block() = 0;
  virtual bool match_next_batch() = 0;

  const JoinSpec& spec_;
  Context context_;
  std::optional<HeldRows> held_;
  std::optional<Matcher> matcher_;

 private:
  bool streaming_ = false;
};

// Each block ends where a key does, and meets the streamed rows up to that key. An empty block meets the rest.
class MergeJoin final : public BlockJoin {
 public:
  MergeJoin(const JoinSpec& spec, Side held_side, std::array<BatchSource, 2> sources, const Context& context)
      : BlockJoin(spec, context),
        side_(held_side),
        blocks_(std::move(sources[side_]), spec.sides[side_].keys),
        streamed_(std::move(sources[opposite(side_)]), spec.sides[opposite(side_)].keys) {}

 private:
  bool hold_next_block() override {
    if (past_last_block_ || (!spec_.gives_unmatched_rows(side_) && streamed_.ended())) return false;
    std::optional<Batch> block = blocks_.next();
    past_last_block_ = !block;
    if (!block && !spec_.gives_unmatched_rows(opposite(side_))) return false;
    if (block && ends_in_a_matchable_key(*block)) block = blocks_.completed(std::move(*block));
    held_.emplace(spec_, side_, block.value_or(Batch()), context_);
    return true;
  }

  bool ends_in_a_matchable_key(const Batch& block) const {
    return std::ranges::none_of(spec_.sides[side_].strict_keys,
                                [&](std::size_t key) { return block.columns[key].is_null(block.rows - 1); });
  }

  bool match_next_batch() override {
    std::optional<Batch> batch =
        past_last_block_ ? streamed_.next() : streamed_.next_up_to(held_->rows(), spec_.sides[side_].keys);
    if (batch) matcher_.emplace(*held_, std::move(*batch), context_);
    return batch.has_value();
  }

  Side side_;
  OrderedReader blocks_;
  OrderedReader streamed_;
  bool past_last_block_ = false;
};

// Holds the smaller file of each pair. If that is still too large it is held in blocks, and the other read for each.
class PartitionedJoin final : public BlockJoin {
 public:
  PartitionedJoin(const JoinSpec& spec, std::array<std::vector<SpillFile>, 2> files, const Context& context)
      : BlockJoin(spec, context), files_(std::move(files)) {}

 private:
  bool start_next_pair() {
    if (files_[Left].empty()) return false;
    side_ = files_[Left].back().bytes() < files_[Right].back().bytes() ? Left : Right;
    blocks_ = std::move(files_[side_].back());
    streamed_ = std::move(files_[opposite(side_)].back());
    for (std::vector<SpillFile>& files : files_) files.pop_back();
    rows_held_ = 0;
    matches_ = ChargedArray<Match>(streamed_.rows(), Match::None);
    return true;
  }

  bool hold_next_block() override {
    if (rows_held_ == blocks_.rows() && !start_next_pair()) return false;
    BatchBuilder block;
    while (const std::optional<Batch> batch = blocks_.read_next()) {
      block.append(*batch);
      if (context_.must_spill(block.footprint() + block.rows() * kIndexBytesPerRow)) break;
    }
    rows_held_ += block.rows();
    held_.emplace(spec_, side_, block.finish(), context_);
    streamed_.rewind();
    rows_streamed_ = 0;
    return true;
  }

  bool match_next_batch() override {
    std::optional<Batch> batch = streamed_.read_next();
    if (!batch) return false;
    Match* matches = &matches_[std::exchange(rows_streamed_, rows_streamed_ + batch->rows)];
    matcher_.emplace(*held_, std::move(*batch), context_, matches, rows_held_ == blocks_.rows());
    return true;
  }

  std::array<std::vector<SpillFile>, 2> files_;
  Side side_ = Right;
  SpillFile blocks_;
  SpillFile streamed_;
  std::size_t rows_held_ = 0;
  std::size_t rows_streamed_ = 0;
  ChargedArray<Match> matches_;
};

}  // namespace

FlowPtr open_merge_join(const JoinSpec& spec, Side held_side, std::array<BatchSource, 2> sources,
                        const Context& context) {
  return std::make_unique<MergeJoin>(spec, held_side, std::move(sources), context);
}

PartitionedJoinBuilder::PartitionedJoinBuilder(const JoinSpec& spec, Side sampled_side, std::span<const Batch> sample,
                                               const Context& context)
    : spec_(spec), context_(context), partitions_(spec.step.keys.empty() ? 1 : KeyPartitions::kOnDisk) {
  partitions_.set_skewed_keys_apart(spec.sides[sampled_side], sample, context);
}

void PartitionedJoinBuilder::add_input(Side side, Flow& rows) {
  const JoinSide& input = spec_.sides[side];
  Partitioner partitioner(context_, partitions_.count());
  drain_serially(context_, rows, [&](const Batch& batch) {
    const HashedKeys keys(key_columns(batch, input.keys));
    const auto kept =
        spec_.gives_unmatched_rows(side) ? all_rows(batch.rows) : rows_without_nulls(batch, input.strict_keys);
    partitioner.add(batch, kept, [&](RowIndex row) { return partitions_.partition_of(keys.hashes[row]); });
  });
  files_[side] = partitioner.finish();
}

FlowPtr PartitionedJoinBuilder::finish() {
  return std::make_unique<PartitionedJoin>(spec_, std::move(files_), context_);
}

}  // namespace sluice::execution
