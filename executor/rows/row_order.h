#pragma once

#include <span>
#include <vector>

#include "algebra/traversal.h"
#include "core/cancellation.h"
#include "core/compare.h"
#include "core/three_way.h"
#include "executor/rows/batches.h"

namespace sluice::execution {

// A sort key by position.
struct OrderKey {
  OrderKey(std::size_t position, Type type, bool descending = false, bool nulls_first = false)
      : position(position),
        type(type),
        descending(descending),
        nulls_first(nulls_first),
        ordering(&ordering_for(type)) {}

  // Negative, zero or positive, as the first value sorts before, with or after the second. NULLs are equal.
  int compare(const Vector& left, std::size_t left_row, const Vector& right, std::size_t right_row) const {
    const int left_null = left.is_null(left_row) ? 1 : 0;
    const int right_null = right.is_null(right_row) ? 1 : 0;
    if (left_null + right_null != 0) return nulls_first ? right_null - left_null : left_null - right_null;
    int order = 0;
    if (type.physical() == Physical::Int) {
      order = three_way(left.get<std::int64_t>(left_row), right.get<std::int64_t>(right_row));
    } else {
      order = ordering->compare(left.datum(left_row), right.datum(right_row), type);
    }
    return descending ? -order : order;
  }

  std::size_t position;
  Type type;
  bool descending;
  bool nulls_first;
  const Ordering* ordering;
};

using RowOrder = std::vector<OrderKey>;

ColumnSet ids_of_keys(std::span<const SortKey> keys);
// The columns of a batch that the keys are on, in their order.
Batch key_columns(const Batch& batch, std::span<const OrderKey> keys);

RowOrder order_by(std::span<const SortKey> keys, std::span<const Column> layout);
RowOrder ascending(std::span<const std::size_t> positions, std::span<const Type> layout);
RowOrder ascending(std::span<const Column> columns, std::span<const Column> layout);

// Compares rows of two layouts, by keys that correspond one to one.
inline int compare_rows(std::span<const OrderKey> left_order, const Batch& left, std::size_t left_row,
                        std::span<const OrderKey> right_order, const Batch& right, std::size_t right_row) {
  for (std::size_t index = 0; index < left_order.size(); ++index) {
    const OrderKey& key = left_order[index];
    const int order =
        key.compare(left.columns[key.position], left_row, right.columns[right_order[index].position], right_row);
    if (order != 0) return order;
  }
  return 0;
}

inline int compare_rows(std::span<const OrderKey> order, const Batch& left, std::size_t left_row, const Batch& right,
                        std::size_t right_row) {
  return compare_rows(order, left, left_row, order, right, right_row);
}

// Puts `rows`, which are ascending, in the order. Ties keep theirs.
void sort_rows(const Batch& batch, std::span<const OrderKey> order, std::span<RowIndex> rows,
               const Cancellation& cancellation);

// The first index in [begin, end) for which `is_before` is false; it is true for all before that one.
template <class Predicate>
std::size_t first_not(std::size_t begin, std::size_t end, Predicate is_before) {
  while (begin < end) {
    const std::size_t middle = begin + (end - begin) / 2;
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

// The same, in time that grows only with the distance from `begin`.
template <class Predicate>
std::size_t first_not_nearby(std::size_t begin, std::size_t end, Predicate is_before) {
  std::size_t step = 1;
  while (begin + step <= end && is_before(begin + step - 1)) {
    begin += step;
    step *= 2;
  }
  return first_not(begin, std::min(end, begin + step - 1), is_before);
}

// Drops, from batches that arrive in order, each row that equals the one before it.
class RepeatFilter {
 public:
  explicit RepeatFilter(std::span<const OrderKey> order) : order_(order) {}
  Batch apply(const Batch& batch);

 private:
  std::span<const OrderKey> order_;
  Batch last_row_;
};

}  // namespace sluice::execution
