#pragma once

#include <span>
#include <vector>

#include "algebra/expression.h"
#include "core/vector.h"

namespace sluice::execution {

using Positions = std::vector<std::size_t>;  // of columns

std::size_t position_of(ColumnId id, std::span<const Column> layout);
Positions positions_of(std::span<const Column> columns, std::span<const Column> layout);
Positions first_positions(std::size_t count);
std::vector<Type> types_of(std::span<const Column> columns);

std::vector<RowIndex> all_rows(std::size_t count);
// The rows that have no NULL in these columns.
std::vector<RowIndex> rows_without_nulls(const Batch& batch, std::span<const std::size_t> columns);

Batch empty_batch(std::span<const Type> types);
Batch pick_columns(const Batch& batch, std::span<const std::size_t> positions);
// `rows` are distinct and in order.
Batch keep_rows(Batch batch, Selection rows);
Vector null_vector(Type type, std::size_t rows);

// What a copy of the rows would take. Batch::footprint() also counts the rest of the storage that they share.
std::size_t bytes_of(const Batch& batch);
// The same rows, copied if they keep much more than themselves alive.
Batch compacted(Batch batch);

// Copies rows into one batch. The columns take their types from the first rows.
class BatchBuilder {
 public:
  explicit BatchBuilder(std::size_t expected_rows = 0) : expected_rows_(expected_rows) {}

  void append(const Batch& batch);
  void append_rows(const Batch& batch, Selection rows);
  void append_row(const Batch& batch, std::size_t row);

  std::size_t rows() const { return rows_; }
  std::size_t footprint() const;
  Batch finish();  // leaves it empty and usable; has no columns if nothing was ever appended

 private:
  void adopt_types(const Batch& batch);

  std::size_t expected_rows_;
  std::vector<VectorBuilder> columns_;
  std::size_t rows_ = 0;
};

}  // namespace sluice::execution
