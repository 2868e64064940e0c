#include "gateway/writes/stored_rows.h"

#include <algorithm>
#include <utility>

#include "gateway/session/session.h"

namespace sluice {
namespace {

// Well within the packet that a MySQL server takes by default.
constexpr std::size_t kMostBytes = std::size_t{2} << 20U;

std::size_t bytes_of_row(const Batch& batch, std::size_t row) {
  std::size_t bytes = 0;
  for (const Vector& column : batch.columns) {
    if (column.type().physical() == Physical::Bytes && !column.is_null(row))
      bytes += column.get<std::string_view>(row).size();
  }
  return bytes;
}

}  // namespace

StoredRows::StoredRows(Request& request) : store_(request.gateway().memory(), request.digest().max_disk) {}

void StoredRows::add(const Batch& batch) {
  if (batch.rows == 0) return;
  store_.append(batch);
  ++batches_;
  rows_ += batch.rows;
}

void StoredRows::add_all(RowStream& rows) {
  while (const std::optional<Batch> batch = rows.next()) add(*batch);
}

std::optional<Batch> StoredRows::next() { return next_ < batches_ ? std::optional(store_.at(next_++)) : std::nullopt; }

void Portions::fill(std::size_t rows) {
  while (!ended_ && held_.rows < rows && (held_.rows == 0 || held_.footprint() < 8 * kMostBytes)) {
    std::optional<Batch> batch = rows_.next();
    ended_ = !batch;
    if (batch) held_ = held_.rows == 0 ? std::move(*batch) : concatenate({&held_, &*batch});
  }
}

bool Portions::has_several() {
  fill(most_rows_ + 1);
  return held_.rows > most_rows_ || !ended_;
}

std::optional<Batch> Portions::next() {
  fill(most_rows_);
  if (held_.rows == 0) return std::nullopt;
  std::size_t count = 1;
  for (std::size_t bytes = bytes_of_row(held_, 0); count < std::min(held_.rows, most_rows_); ++count) {
    bytes += bytes_of_row(held_, count);
    if (bytes > kMostBytes) break;
  }
  Batch portion = held_.slice(0, count);
  held_ = held_.slice(count, held_.rows - count);
  return portion;
}

std::optional<Batch> Portions::next_as_it_comes() {
  fill(1);
  return held_.rows == 0 ? std::nullopt : std::optional(std::exchange(held_, {}));
}

}  // namespace sluice
