#include "executor/rows/ordered_reader.h"

#include <algorithm>
#include <utility>

namespace sluice::execution {

bool OrderedReader::refill() {
  while (unread_.rows == 0 && !ended_) {
    std::optional<Batch> batch = source_();
    ended_ = !batch;
    if (batch) unread_ = std::move(*batch);
  }
  return unread_.rows != 0;
}

std::optional<Batch> OrderedReader::take(std::size_t rows) {
  if (rows == 0) return std::nullopt;
  if (rows == unread_.rows) return std::exchange(unread_, {});
  return std::exchange(unread_, unread_.slice(rows, unread_.rows - rows)).slice(0, rows);
}

std::optional<Batch> OrderedReader::next(std::size_t most_rows) {
  refill();
  return take(std::min(most_rows, unread_.rows));
}

std::optional<Batch> OrderedReader::next_tied_with(const Batch& batch) {
  refill();
  return take(first_not_nearby(0, unread_.rows, [&](std::size_t row) {
    return compare_rows(order_, unread_, row, batch, batch.rows - 1) == 0;
  }));
}

std::optional<Batch> OrderedReader::next_up_to(const Batch& bound, std::span<const OrderKey> bound_order) {
  refill();
  return take(first_not(0, unread_.rows, [&](std::size_t row) {
    return compare_rows(order_, unread_, row, bound_order, bound, bound.rows - 1) <= 0;
  }));
}

Batch OrderedReader::completed(Batch batch) {
  BatchBuilder whole;
  while (const std::optional<Batch> more = next_tied_with(batch)) {
    if (whole.rows() == 0) whole.append(batch);
    whole.append(*more);
  }
  return whole.rows() == 0 ? std::move(batch) : whole.finish();
}

}  // namespace sluice::execution
