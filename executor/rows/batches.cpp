#include "executor/rows/batches.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/error.h"

namespace sluice::execution {

std::size_t position_of(ColumnId id, std::span<const Column> layout) {
  const auto found = std::ranges::find(layout, id, &Column::id);
  if (found == layout.end()) throw SqlError(SqlState::InternalError, "column #{} is missing from an input", id);
  return found - layout.begin();
}

Positions positions_of(std::span<const Column> columns, std::span<const Column> layout) {
  Positions positions;
  for (const Column& column : columns) positions.push_back(position_of(column.id, layout));
  return positions;
}

Positions first_positions(std::size_t count) {
  Positions positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

std::vector<Type> types_of(std::span<const Column> columns) {
  std::vector<Type> types;
  for (const Column& column : columns) types.push_back(column.type);
  return types;
}

std::vector<RowIndex> all_rows(std::size_t count) {
  std::vector<RowIndex> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

std::vector<RowIndex> rows_without_nulls(const Batch& batch, std::span<const std::size_t> columns) {
  std::vector<RowIndex> rows = all_rows(batch.rows);
  for (const std::size_t position : columns) {
    const Vector& column = batch.columns[position];
    if (column.may_have_nulls()) std::erase_if(rows, [&](RowIndex row) { return column.is_null(row); });
  }
  return rows;
}

Batch empty_batch(std::span<const Type> types) {
  Batch batch;
  for (const Type type : types) batch.columns.emplace_back(type, 0);
  return batch;
}

Batch pick_columns(const Batch& batch, std::span<const std::size_t> positions) {
  Batch picked{{}, batch.rows};
  picked.columns.reserve(positions.size());
  for (const std::size_t position : positions) picked.columns.push_back(batch.columns[position]);
  return picked;
}

Batch keep_rows(Batch batch, Selection rows) {
  if (rows.size() == batch.rows) return batch;
  return batch.gather(rows);
}

Vector null_vector(Type type, std::size_t rows) { return Vector(type, 0).gather(std::vector<RowIndex>(rows, kNoRow)); }

std::size_t bytes_of(const Batch& batch) {
  std::size_t bytes = 0;
  for (const Vector& column : batch.columns) {
    const Physical physical = column.type().physical();
    bytes += batch.rows * (physical > Physical::Float ? sizeof(Datum) : sizeof(std::int64_t));
    if (physical == Physical::Bytes) {
      for (std::size_t row = 0; row < batch.rows; ++row) bytes += column.get<std::string_view>(row).size();
    } else if (physical == Physical::Numeric) {
      for (std::size_t row = 0; row < batch.rows; ++row) {
        bytes += column.get<NumericValue>(row).limb_bytes();
      }
    }
  }
  return bytes;
}

Batch compacted(Batch batch) {
  constexpr std::size_t kToleratedWaste = 3;
  if (batch.footprint() <= kToleratedWaste * bytes_of(batch)) return batch;
  BatchBuilder copy(batch.rows);
  copy.append(batch);
  return copy.finish();
}

void BatchBuilder::adopt_types(const Batch& batch) {
  if (rows_ != 0) return;
  columns_.clear();
  for (const Vector& column : batch.columns) columns_.emplace_back(column.type(), expected_rows_);
}

void BatchBuilder::append(const Batch& batch) {
  adopt_types(batch);
  for (std::size_t index = 0; index < columns_.size(); ++index) columns_[index].append_all(batch.columns[index]);
  rows_ += batch.rows;
}

void BatchBuilder::append_rows(const Batch& batch, Selection rows) {
  adopt_types(batch);
  for (std::size_t index = 0; index < columns_.size(); ++index) columns_[index].append_rows(batch.columns[index], rows);
  rows_ += rows.size();
}

void BatchBuilder::append_row(const Batch& batch, std::size_t row) {
  adopt_types(batch);
  for (std::size_t index = 0; index < columns_.size(); ++index) columns_[index].append_row(batch.columns[index], row);
  ++rows_;
}

std::size_t BatchBuilder::footprint() const {
  std::size_t bytes = 0;
  for (const VectorBuilder& column : columns_) bytes += column.view().footprint();
  return bytes;
}

Batch BatchBuilder::finish() {
  Batch batch{{}, std::exchange(rows_, 0)};
  batch.columns.reserve(columns_.size());
  for (VectorBuilder& column : columns_) batch.columns.push_back(column.finish());
  return batch;
}

}  // namespace sluice::execution
