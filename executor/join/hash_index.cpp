#include <algorithm>
#include <numeric>
#include <utility>

#include "executor/join/join_index.h"
#include "executor/rows/key_table.h"
#include "executor/runtime/task.h"

namespace sluice::execution {
namespace {

// A large index is split by hash, so that several threads can build it without a lock.
class HashIndex final : public JoinIndex {
 public:
  HashIndex(const IndexRequest& request, KeyPartitions partitions, const Context& context)
      : streamed_keys_(request.streamed_keys), partitions_(std::move(partitions)), shards_(partitions_.count()) {
    const std::size_t workers = std::min(shards_.size(), context.run->degree());
    run_in_parallel(context, workers, [&](std::size_t worker) {
      for (std::size_t shard = worker; shard < shards_.size(); shard += workers) build(shard, request, context);
    });
    if (shards_.size() == 1) {
      const bool in_place = shards_[0].keys->size() == request.held.rows;
      ChargedArray<RowIndex> order = std::move(shards_[0].rows);
      if (!in_place) order_ = std::move(order);
      return;
    }
    order_.resize(request.members.size());
    RowIndex place = 0;
    for (Shard& shard : shards_) {
      std::ranges::copy(shard.rows, order_.begin() + place);
      shard.first_place = place;
      place += std::exchange(shard.rows, {}).size();
    }
  }

  void find(const Batch& streamed, Selection rows, std::vector<Candidates>& found) const override {
    const HashedKeys keys(key_columns(streamed, streamed_keys_));
    std::vector<RowIndex> numbers(streamed.rows);
    std::vector<RowIndex> scratch;
    for (std::size_t shard = 0; shard < shards_.size(); ++shard) {
      shards_[shard].keys->find(keys, rows_of_shard(shard, keys, rows, scratch), numbers.data());
    }
    found.reserve(rows.size());
    for (const RowIndex row : rows) {
      const RowIndex number = numbers[row];
      if (number == kNoRow) continue;
      const Shard& shard = shards_[partitions_.partition_of(keys.hashes[row])];
      const bool unique = shard.starts.size() == 0;
      found.push_back({row, shard.first_place + (unique ? number : shard.starts[number]),
                       shard.first_place + (unique ? number + 1 : shard.starts[number + 1])});
    }
  }

 private:
  struct Shard {
    std::optional<KeyTable> keys;
    ChargedArray<RowIndex> rows;    // while building
    ChargedArray<RowIndex> starts;  // of each key's rows, and their end; empty when no key repeats
    RowIndex first_place = 0;
  };

  Selection rows_of_shard(std::size_t shard, const HashedKeys& keys, Selection rows,
                          std::vector<RowIndex>& scratch) const {
    if (shards_.size() == 1) return rows;
    scratch.resize(rows.size());
    std::size_t count = 0;
    for (const RowIndex row : rows) {
      scratch[count] = row;
      count += static_cast<std::size_t>(partitions_.partition_of(keys.hashes[row]) == shard);
    }
    return {scratch.data(), count};
  }

  void build(std::size_t index, const IndexRequest& request, const Context& context) {
    Shard& shard = shards_[index];
    const Batch all_keys = key_columns(request.held, request.held_keys);
    std::vector<Type> types;
    for (const OrderKey& key : request.held_keys) types.push_back(key.type);
    const std::size_t share = index < partitions_.regular() ? request.members.size() / partitions_.regular() : 0;
    shard.keys.emplace(types, shards_.size() == 1 ? share : share + share / 16);
    shard.rows.resize(share);
    ChargedArray<RowIndex> key_numbers(share);
    const std::vector<RowIndex> chunk_rows = all_rows(std::min(kBatchRows, request.members.size()));
    std::vector<RowIndex> numbers(chunk_rows.size());
    std::vector<RowIndex> scratch;
    std::size_t count = 0;
    for (std::size_t first = 0; first < request.members.size(); first += kBatchRows) {
      context.check_cancellation();
      const Selection members = request.members.subspan(first, std::min(kBatchRows, request.members.size() - first));
      const bool has_gaps = request.members.size() != all_keys.rows;
      const HashedKeys keys(has_gaps ? all_keys.gather(members) : all_keys.slice(first, members.size()));
      const Selection rows = rows_of_shard(index, keys, Selection(chunk_rows).first(members.size()), scratch);
      shard.keys->insert(keys, rows, numbers.data());
      if (count + rows.size() > shard.rows.size()) {
        shard.rows.resize(count + rows.size() + count / 4);
        key_numbers.resize(shard.rows.size());
      }
      for (const RowIndex row : rows) {
        shard.rows[count] = members[row];
        key_numbers[count++] = numbers[row];
      }
    }
    shard.rows.resize(count);
    if (shard.keys->size() != count) group_by_key(shard, key_numbers.span().first(count));
  }

  static void group_by_key(Shard& shard, Selection key_numbers) {
    shard.starts = ChargedArray<RowIndex>(shard.keys->size() + 1, 0);
    for (const RowIndex number : key_numbers) ++shard.starts[number];
    std::partial_sum(shard.starts.begin(), shard.starts.end(), shard.starts.begin());
    ChargedArray<RowIndex> grouped(key_numbers.size());
    for (std::size_t index = key_numbers.size(); index-- > 0;) {
      grouped[--shard.starts[key_numbers[index]]] = shard.rows[index];
    }
    shard.rows = std::move(grouped);
  }

  std::span<const OrderKey> streamed_keys_;
  KeyPartitions partitions_;
  std::vector<Shard> shards_;
};

}  // namespace

std::unique_ptr<JoinIndex> make_hash_index(const IndexRequest& request, KeyPartitions partitions,
                                           const Context& context) {
  return std::make_unique<HashIndex>(request, std::move(partitions), context);
}

}  // namespace sluice::execution
