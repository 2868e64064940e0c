#pragma once

#include <functional>
#include <optional>

#include "executor/rows/row_order.h"

namespace sluice::execution {

using BatchSource = std::function<std::optional<Batch>()>;

// Cuts rows that arrive in order at the borders between their keys.
class OrderedReader {
 public:
  OrderedReader(BatchSource source, std::span<const OrderKey> order) : source_(std::move(source)), order_(order) {}

  bool ended() { return !refill(); }
  // The next batch as it comes, or as much of it as is wanted.
  std::optional<Batch> next(std::size_t most_rows = ~std::size_t{0});
  // Those of the next rows that have the keys of the last row of `batch`; nullopt when there are no more such.
  std::optional<Batch> next_tied_with(const Batch& batch);
  // Those of the next rows that do not come after the last row of `bound`; nullopt when there are no more such.
  std::optional<Batch> next_up_to(const Batch& bound, std::span<const OrderKey> bound_order);
  // `batch`, which was read last, with all further rows that have the keys of its last one.
  Batch completed(Batch batch);

 private:
  bool refill();
  std::optional<Batch> take(std::size_t rows);

  BatchSource source_;
  std::span<const OrderKey> order_;
  Batch unread_;
  bool ended_ = false;
};

}  // namespace sluice::execution
