#pragma once

#include <limits>
#include <memory>
#include <optional>

#include "executor/rows/charged_array.h"
#include "executor/rows/row_order.h"
#include "executor/runtime/context.h"

namespace sluice::execution {

// Sorts any number of rows, in runs on disk when memory is short. Ties keep the order of their arrival.
class Sorter {
 public:
  static constexpr std::uint64_t kAll = std::numeric_limits<std::uint64_t>::max();

  // Gives only the first `wanted` rows. `order` outlives it.
  Sorter(const Context& context, std::span<const OrderKey> order, std::uint64_t wanted = kAll);
  ~Sorter();

  void add(Batch batch);
  // Once all rows are added: the next ones in order, or nullopt at the end.
  std::optional<Batch> next();

  // Frees the memory of the rows so far, at the price of writing them out.
  void spill();
  bool spilled() const { return !runs_.empty(); }

 private:
  class Merger;

  void sort_pending();
  void keep_only_wanted();
  std::size_t rows_per_spilled_batch() const;
  void merge_down();

  Context context_;
  std::span<const OrderKey> order_;
  std::uint64_t wanted_;
  BatchBuilder pending_;
  Batch threshold_;  // a row that `wanted_` others are known not to follow
  std::vector<SpillFile> runs_;
  std::size_t widest_row_ = 1;  // the average in bytes, in the run where it is greatest

  bool reading_ = false;
  Batch sorted_;
  ChargedArray<RowIndex> sorted_order_;
  std::unique_ptr<Merger> merger_;
  std::uint64_t given_ = 0;
};

}  // namespace sluice::execution
