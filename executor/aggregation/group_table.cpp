#include "executor/aggregation/group_table.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace sluice::execution {
namespace {

constexpr unsigned kPartitionBits = 4;
constexpr std::size_t kPartitions = std::size_t{1} << kPartitionBits;
constexpr std::size_t kBytesPerState = 48;

}  // namespace

AggregateSpec::AggregateSpec(const Aggregate& aggregate, std::span<const Column> layout)
    : keys(layout), grouping_sets(aggregate.grouping_sets) {
  for (const Assignment& key : aggregate.keys) keys.add(key.value);
  key_types = keys.types();
  if (!grouping_sets.empty()) key_types.push_back(types::Int4);
  for (const AggregateCall& call : aggregate.calls) calls.emplace_back(call, layout);
}

GroupTable::GroupTable(const AggregateSpec& spec, const Context& context, unsigned depth)
    : spec_(spec), context_(context), depth_(depth), keys_(spec.key_types) {
  calls_.reserve(spec.calls.size());
  for (const AggregateCallSpec& call : spec.calls) calls_.emplace_back(call, context);
  grow_accumulators();
}

void GroupTable::grow_accumulators() {
  for (const CallState& call : calls_) call.accumulator().resize(groups());
}

void GroupTable::update(const Batch& batch, Selection groups) {
  for (CallState& call : calls_) call.update(batch, groups);
}

void GroupTable::add(const Batch& batch, const HashedKeys& keys) {
  if (spec_.key_types.empty()) return update(batch, std::vector<RowIndex>(batch.rows, 0));
  if (overflow_) return add_to_closed(batch, keys, *overflow_);
  const std::vector<RowIndex> groups = keys_.insert(keys);
  grow_accumulators();
  update(batch, groups);
}

void GroupTable::add_to_closed(const Batch& batch, const HashedKeys& keys, Partitioner& overflow) {
  std::vector<RowIndex> groups(batch.rows);
  keys_.find(keys, all_rows(batch.rows), groups.data());
  std::vector<RowIndex> known;
  std::vector<RowIndex> unknown;
  for (RowIndex row = 0; row < batch.rows; ++row) (groups[row] == kNoRow ? unknown : known).push_back(row);
  std::erase(groups, kNoRow);
  if (!known.empty()) update(keep_rows(batch, known), groups);

  Batch with_keys = calls_.empty() ? Batch{{}, batch.rows} : batch;
  with_keys.columns.insert(with_keys.columns.end(), keys.batch.columns.begin(), keys.batch.columns.end());
  const unsigned shift = depth_ * kPartitionBits % 32;
  overflow.add(with_keys, unknown, [&](RowIndex row) { return (keys.hashes[row] >> shift) % kPartitions; });
}

void GroupTable::add_overflowed(Batch batch) {
  const auto first_key = batch.columns.end() - static_cast<std::ptrdiff_t>(spec_.key_types.size());
  const HashedKeys keys({{first_key, batch.columns.end()}, batch.rows});
  batch.columns.erase(first_key, batch.columns.end());
  add(batch, keys);
}

void GroupTable::add_empty_group(const HashedKeys& keys) {
  keys_.insert(keys);
  grow_accumulators();
}

void GroupTable::absorb(const GroupTable& other) {
  for (std::size_t first = 0; first < other.groups(); first += kBatchRows) {
    std::vector<RowIndex> from(std::min(kBatchRows, other.groups() - first));
    std::iota(from.begin(), from.end(), first);
    const std::vector<RowIndex> into =
        spec_.key_types.empty() ? from : keys_.insert(HashedKeys(other.keys_.keys().slice(first, from.size())));
    grow_accumulators();
    for (std::size_t call = 0; call < calls_.size(); ++call) {
      calls_[call].accumulator().merge(other.calls_[call].accumulator(), from, into);
    }
  }
}

// Hash tables and accumulators grow by doubling, and all at about the same time.
bool GroupTable::fills_memory() const {
  return context_.must_spill(2 * keys_.footprint() + keys_.size() * calls_.size() * kBytesPerState);
}

void GroupTable::close_if_full() {
  if (!overflow_ && fills_memory()) overflow_.emplace(context_, kPartitions);
}

std::vector<SpillFile> GroupTable::end_input() {
  std::vector<SpillFile> files = overflow_ ? overflow_->finish() : std::vector<SpillFile>();
  for (CallState& call : calls_) call.end_input();
  return files;
}

Batch GroupTable::results(std::size_t first, std::size_t count) const {
  Batch batch = keys_.keys().slice(first, count);
  for (const CallState& call : calls_) batch.columns.push_back(call.accumulator().finish(first, count).flattened());
  return batch;
}

}  // namespace sluice::execution
