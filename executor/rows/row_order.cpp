#include "executor/rows/row_order.h"

namespace sluice::execution {

ColumnSet ids_of_keys(std::span<const SortKey> keys) {
  ColumnSet ids;
  for (const SortKey& key : keys) ids.insert(key.column.id);
  return ids;
}

Batch key_columns(const Batch& batch, std::span<const OrderKey> keys) {
  Batch columns{{}, batch.rows};
  columns.columns.reserve(keys.size());
  for (const OrderKey& key : keys) columns.columns.push_back(batch.columns[key.position]);
  return columns;
}

RowOrder order_by(std::span<const SortKey> keys, std::span<const Column> layout) {
  RowOrder order;
  for (const SortKey& key : keys) {
    order.emplace_back(position_of(key.column.id, layout), key.column.type, key.descending, key.nulls_first);
  }
  return order;
}

RowOrder ascending(std::span<const std::size_t> positions, std::span<const Type> layout) {
  RowOrder order;
  for (const std::size_t position : positions) order.emplace_back(position, layout[position]);
  return order;
}

RowOrder ascending(std::span<const Column> columns, std::span<const Column> layout) {
  return ascending(positions_of(columns, layout), types_of(layout));
}

Batch RepeatFilter::apply(const Batch& batch) {
  if (batch.rows == 0) return batch;
  std::vector<RowIndex> kept;
  if (last_row_.rows == 0 || compare_rows(order_, last_row_, 0, batch, 0) != 0) kept.push_back(0);
  for (RowIndex row = 1; row < batch.rows; ++row) {
    if (compare_rows(order_, batch, row - 1, batch, row) != 0) kept.push_back(row);
  }
  last_row_ = batch.slice(batch.rows - 1, 1);
  return keep_rows(batch, kept);
}

}  // namespace sluice::execution
