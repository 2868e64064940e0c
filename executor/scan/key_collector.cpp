#include "executor/scan/key_collector.h"

#include <algorithm>

#include "executor/rows/row_order.h"

namespace sluice::execution {
namespace {

// The least and the greatest of each column, over two batches without NULLs. Only `earlier` may be empty.
Batch range_of(const Batch& keys, const Batch& earlier = {}) {
  Batch range{{}, 2};
  for (std::size_t index = 0; index < keys.columns.size(); ++index) {
    const Vector& column = keys.columns[index];
    const OrderKey order(index, column.type());
    VectorBuilder bounds(column.type(), 2);
    for (const int outwards : {-1, 1}) {
      std::size_t best = 0;
      for (std::size_t row = 1; row < keys.rows; ++row) {
        if (order.compare(column, row, column, best) * outwards > 0) best = row;
      }
      const std::size_t side = bounds.size();
      const bool stands = earlier.rows != 0 && order.compare(earlier.columns[index], side, column, best) * outwards > 0;
      stands ? bounds.append_row(earlier.columns[index], side) : bounds.append_row(column, best);
    }
    range.columns.push_back(bounds.finish());
  }
  return range;
}

}  // namespace

KeyCollector::KeyCollector(std::uint32_t handle, std::span<const Type> types, Limits limits)
    : Published(handle), limits_(limits), distinct_(std::in_place, types) {}

void KeyCollector::add(const Context& context, const Batch& keys) {
  const std::vector<RowIndex> rows = rows_without_nulls(keys, first_positions(keys.columns.size()));
  if (rows.empty()) return;
  const HashedKeys hashed(keep_rows(keys, rows));
  monitor_.update([&] {
    if (!distinct_) {
      range_ = range_of(hashed.batch, range_);
      return;
    }
    distinct_->insert(hashed);
    if (list_promised_) return;
    if (static_cast<double>(distinct_->size()) > limits_.most_keys || context.must_spill(distinct_->footprint())) {
      range_ = range_of(distinct_->keys());
      distinct_.reset();
    }
  });
}

void KeyCollector::complete() {
  monitor_.update([&] { complete_ = true; });
}

bool KeyCollector::await(const Context& context, std::size_t enough) {
  return monitor_.update_when(
      context, [&] { return complete_ || (distinct_ && distinct_->size() >= enough); },
      [&] {
        list_promised_ = list_promised_ || !complete_;
        return !complete_;
      });
}

Batch KeyCollector::await_keys(const Context& context, std::size_t first, std::size_t least, std::size_t most) {
  return monitor_.update_when(
      context, [&] { return complete_ || distinct_->size() >= first + least; },
      [&] {
        BatchBuilder copy;
        copy.append(distinct_->keys().slice(first, std::min(most, distinct_->size() - first)));
        return copy.finish();
      });
}

std::optional<Batch> KeyCollector::list() const {
  if (!distinct_) return std::nullopt;
  return distinct_->keys();
}

Batch KeyCollector::range() const { return distinct_ ? range_of(distinct_->keys()) : range_; }

}  // namespace sluice::execution
