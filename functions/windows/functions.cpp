#include <algorithm>

#include "core/error.h"
#include "functions/registry.h"
#include "functions/windows/window_partition.h"

namespace sluice {
namespace {

using namespace types;

template <class T, class ValueOfRow>
Vector for_each_row(const WindowPartition& window, ValueOfRow value_of) {
  Vector result(window.result_type, window.rows);
  for (RowIndex row = 0; row < window.rows; ++row) result.values<T>()[row] = value_of(row, window.partitions[row]);
  return result;
}

std::int64_t number_of(RowIndex row, const WindowPartition& window) {
  const RowIndex first = window.partitions[row].begin;
  return row - first + 1 + (first == 0 ? window.earlier.count : 0);
}

Vector row_number(const WindowPartition& window) {
  return for_each_row<std::int64_t>(window,
                                    [&](RowIndex row, RowRange /*partition*/) { return number_of(row, window); });
}

template <bool Dense>
Vector rank(const WindowPartition& window) {
  std::int64_t rank = window.earlier.last_result;
  return for_each_row<std::int64_t>(window, [&](RowIndex row, RowRange /*partition*/) {
    const bool is_peer = row == 0 ? window.earlier.last_is_peer : row != window.peers[row].begin;
    const std::int64_t number = number_of(row, window);
    if (!is_peer) rank = Dense && number != 1 ? rank + 1 : number;
    return rank;
  });
}

Vector percent_rank(const WindowPartition& window) {
  return for_each_row<double>(window, [&](RowIndex row, RowRange partition) {
    return static_cast<double>(window.peers[row].begin - partition.begin) / std::max(partition.size() - 1, RowIndex{1});
  });
}

Vector cume_dist(const WindowPartition& window) {
  return for_each_row<double>(window, [&](RowIndex row, RowRange partition) {
    return static_cast<double>(window.peers[row].end - partition.begin) / partition.size();
  });
}

// The first row of a partition whose argument is not NULL sets the number of buckets, and starts the first.
Vector ntile(const WindowPartition& window) {
  const Vector& counts = window.arguments[0];
  Vector result(window.result_type, window.rows);
  RowIndex first = 0;
  for (RowIndex row = 0; row < window.rows; ++row) {
    if (row == window.partitions[row].begin) first = row;
    if (counts.is_null(first)) {
      result.set_null(first++);
      continue;
    }
    const auto buckets = counts.get<std::int64_t>(first);
    if (buckets <= 0) throw SqlError(SqlState::InvalidNtileArgument, "argument of ntile must be greater than zero");
    const std::int64_t small = window.partitions[row].size() / buckets;
    const std::int64_t large_buckets = window.partitions[row].size() % buckets;
    const std::int64_t index = row - first;
    const bool in_large = index < large_buckets * (small + 1);
    result.set(row, Datum::of(1 + (in_large ? index / (small + 1) : (index - large_buckets) / small)));
  }
  return result;
}

template <int Direction>
Vector shifted(const WindowPartition& window) {
  const std::span<const Vector> arguments = window.arguments;
  Vector result(window.result_type, window.rows);
  for (const Vector& argument : arguments) result.keep_alive(argument);
  const auto copy = [&](RowIndex row, const Vector& from, std::size_t origin) {
    from.is_null(origin) ? result.set_null(row) : result.set(row, from.datum(origin));
  };
  for (RowIndex row = 0; row < window.rows; ++row) {
    const bool has_offset = arguments.size() < 2 || !arguments[1].is_null(row);
    const std::int64_t origin = row + Direction * (arguments.size() < 2 ? 1 : arguments[1].get<std::int64_t>(row));
    if (has_offset && origin >= window.partitions[row].begin && origin < window.partitions[row].end) {
      copy(row, arguments[0], origin);
    } else if (has_offset && arguments.size() > 2) {
      copy(row, arguments[2], row);
    } else {
      result.set_null(row);
    }
  }
  return result;
}

RowIndex nth_row(const FramePieces& frame, std::int64_t index) {
  for (const RowRange piece : frame) {
    if (index < piece.size()) return piece.begin + static_cast<RowIndex>(index);
    index -= piece.size();
  }
  return kNoRow;
}

template <class Choose>
Vector value_in_frame(const WindowPartition& window, Choose choose) {
  std::vector<RowIndex> rows(window.rows);
  for (RowIndex row = 0; row < window.rows; ++row) rows[row] = choose(row, window.frames[row]);
  return window.arguments[0].gather(rows);
}

Vector first_value(const WindowPartition& window) {
  return value_in_frame(window, [](RowIndex /*row*/, const FramePieces& frame) { return nth_row(frame, 0); });
}

Vector last_value(const WindowPartition& window) {
  return value_in_frame(window, [](RowIndex /*row*/, const FramePieces& frame) {
    const auto last = std::find_if(frame.rbegin(), frame.rend(), [](RowRange piece) { return piece.size() != 0; });
    return last == frame.rend() ? kNoRow : last->end - 1;
  });
}

Vector nth_value(const WindowPartition& window) {
  const Vector& numbers = window.arguments[1];
  return value_in_frame(window, [&](RowIndex row, const FramePieces& frame) {
    if (numbers.is_null(row)) return kNoRow;
    const auto number = numbers.get<std::int64_t>(row);
    if (number <= 0)
      throw SqlError(SqlState::InvalidNthValueArgument, "argument of nth_value must be greater than zero");
    return nth_row(frame, number - 1);
  });
}

constexpr Function kWindowFunctions[] = {
    {"row_number", {}, Int8, Immutable, row_number, NeverFails},
    {"rank", {}, Int8, Immutable, rank<false>, NeverFails},
    {"dense_rank", {}, Int8, Immutable, rank<true>, NeverFails},
    {"percent_rank", {}, Float8, Immutable, percent_rank, NeverFails},
    {"cume_dist", {}, Float8, Immutable, cume_dist, NeverFails},
    {"ntile", {Int4}, Int4, Immutable, ntile, SeesNulls},
    {"lag", {AnyElement}, AnyElement, Immutable, shifted<-1>, SeesNulls},
    {"lag", {AnyElement, Int4}, AnyElement, Immutable, shifted<-1>, SeesNulls},
    {"lag", {AnyCompatible, Int4, AnyCompatible}, AnyCompatible, Immutable, shifted<-1>, SeesNulls},
    {"lead", {AnyElement}, AnyElement, Immutable, shifted<1>, SeesNulls},
    {"lead", {AnyElement, Int4}, AnyElement, Immutable, shifted<1>, SeesNulls},
    {"lead", {AnyCompatible, Int4, AnyCompatible}, AnyCompatible, Immutable, shifted<1>, SeesNulls},
    {"first_value", {AnyElement}, AnyElement, Immutable, first_value, SeesNulls},
    {"last_value", {AnyElement}, AnyElement, Immutable, last_value, SeesNulls},
    {"nth_value", {AnyElement, Int4}, AnyElement, Immutable, nth_value, SeesNulls},
};

}  // namespace

bool numbers_rows(const Function& function) {
  const auto* kernel = std::get_if<WindowKernel>(&function.body);
  return kernel != nullptr && (*kernel == row_number || *kernel == rank<false> || *kernel == rank<true>);
}

std::vector<Family> window_families() { return {{"Window functions", kWindowFunctions}}; }

}  // namespace sluice
