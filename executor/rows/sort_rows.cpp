// Sorts by one key at a time. Each value is normalised to a 64-bit code whose order is the value's, the codes are
// sorted without a look at the rows, and each run of equal codes is refined by what follows.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "core/big_endian.h"
#include "executor/rows/charged_array.h"
#include "executor/rows/row_order.h"

namespace sluice::execution {
namespace {

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63U;
constexpr std::size_t kBytesPerCode = 7;  // of a string; the eighth says how many it has left
constexpr std::size_t kLongestPrefix = 20 * kBytesPerCode;
constexpr std::size_t kFewRows = 8;
constexpr std::size_t kRowsWorthRadix = 512;

struct [[gnu::packed]] Entry {
  std::uint64_t code;
  RowIndex row;
};

std::uint64_t integer_code(std::int64_t value) { return static_cast<std::uint64_t>(value) ^ kSignBit; }

std::uint64_t float_code(double value) {
  if (std::isnan(value)) return ~std::uint64_t{0};
  const auto bits = std::bit_cast<std::uint64_t>(value == 0 ? 0.0 : value);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

std::uint64_t bytes_code(std::string_view bytes, std::size_t offset) {
  const std::size_t left = bytes.size() - offset;
  std::array<char, sizeof(std::uint64_t)> code{};
  bytes.copy(code.data(), kBytesPerCode, offset);
  code.back() = static_cast<char>(std::min(left, kBytesPerCode + 1));
  return load_big_endian<std::uint64_t>(code.data());
}

// Codes numerics as integers of a common scale, if they all fit.
bool encode_numerics(const Vector& column, std::span<Entry> entries) {
  int scale = 0;
  for (const Entry& entry : entries) scale = std::max<int>(scale, column.get<NumericValue>(entry.row).scale);
  for (Entry& entry : entries) {
    const auto number = column.get<NumericValue>(entry.row);
    if (number.kind != NumericValue::Kind::Small) return false;
    std::int64_t value = number.coefficient;
    for (int digits = number.scale; digits < scale && value != 0; ++digits) {
      if (__builtin_mul_overflow(value, 10, &value)) return false;
    }
    entry.code = integer_code(value);
  }
  return true;
}

void radix_sort(std::span<Entry> entries) {
  constexpr unsigned kDigitBits = 11;
  constexpr std::size_t kDigits = std::size_t{1} << kDigitBits;
  std::uint64_t least = ~std::uint64_t{0};
  for (const Entry& entry : entries) least = entry.code < least ? entry.code : least;
  std::uint64_t varying = 0;
  for (const Entry& entry : entries) varying |= entry.code - least;
  const ChargedArray<Entry> scratch(entries.size());
  std::span<Entry> from = entries;
  std::span<Entry> to = scratch.span();
  while (varying != 0) {
    const int shift = std::countr_zero(varying);
    varying &= ~((kDigits - 1) << shift);
    const auto digit = [&](const Entry& entry) { return ((entry.code - least) >> shift) & (kDigits - 1); };
    std::array<RowIndex, kDigits> starts{};
    for (const Entry& entry : from) ++starts[digit(entry)];
    RowIndex total = 0;
    for (RowIndex& start : starts) total += std::exchange(start, total);
    for (const Entry& entry : from) to[starts[digit(entry)]++] = entry;
    std::swap(from, to);
  }
  if (from.data() != entries.data()) std::copy(from.begin(), from.end(), entries.begin());
}

void sort_by_code(std::span<Entry> entries) {
  const auto before = [](const Entry& left, const Entry& right) {
    return left.code != right.code ? left.code < right.code : left.row < right.row;
  };
  if (std::is_sorted(entries.begin(), entries.end(), before)) return;
  entries.size() < kRowsWorthRadix ? std::sort(entries.begin(), entries.end(), before) : radix_sort(entries);
}

class EntrySorter {
 public:
  EntrySorter(const Batch& batch, const Cancellation& cancellation) : batch_(batch), cancellation_(cancellation) {}

  // The entries are in the order of their rows, and their first key has `offset` bytes in common.
  void sort(std::span<Entry> entries, std::span<const OrderKey> order, std::size_t offset = 0) const {
    if (entries.size() < 2 || order.empty()) return;
    if (entries.size() <= kFewRows) return sort_by_comparison(entries, order);
    cancellation_.check();
    const OrderKey& key = order.front();
    if (offset == 0) entries = set_nulls_apart(entries, order);
    if (!encode(entries, key, offset)) return sort_by_comparison(entries, order);
    if (key.descending) {
      for (Entry& entry : entries) entry.code = ~entry.code;
    }
    sort_by_code(entries);
    const bool is_string = key.type.physical() == Physical::Bytes;
    if (order.size() == 1 && !is_string) return;
    for (std::size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
      const std::uint64_t code = entries[begin].code;
      while (end < entries.size() && entries[end].code == code) ++end;
      const bool has_more = is_string && static_cast<std::uint8_t>(key.descending ? ~code : code) > kBytesPerCode;
      sort(entries.subspan(begin, end - begin), has_more ? order : order.subspan(1),
           has_more ? offset + kBytesPerCode : 0);
    }
  }

 private:
  // Sorts the entries whose first key is NULL into their place, and returns the others.
  std::span<Entry> set_nulls_apart(std::span<Entry> entries, std::span<const OrderKey> order) const {
    const OrderKey& key = order.front();
    const Vector& column = batch_.columns[key.position];
    if (!column.may_have_nulls()) return entries;
    const auto middle = std::stable_partition(entries.begin(), entries.end(), [&](const Entry& entry) {
      return column.is_null(entry.row) == key.nulls_first;
    });
    const std::span<Entry> front(entries.begin(), middle);
    const std::span<Entry> back(middle, entries.end());
    sort(key.nulls_first ? front : back, order.subspan(1));
    return key.nulls_first ? back : front;
  }

  bool encode(std::span<Entry> entries, const OrderKey& key, std::size_t offset) const {
    const Vector& column = batch_.columns[key.position];
    switch (key.type.physical()) {
      case Physical::Int:
        for (Entry& entry : entries) entry.code = integer_code(column.get<std::int64_t>(entry.row));
        return true;
      case Physical::Float:
        for (Entry& entry : entries) entry.code = float_code(column.get<double>(entry.row));
        return true;
      case Physical::Numeric: return encode_numerics(column, entries);
      case Physical::Bytes:
        if (offset > kLongestPrefix || !orders_by_bytes(key.type)) return false;
        for (Entry& entry : entries) entry.code = bytes_code(column.get<std::string_view>(entry.row), offset);
        return true;
      default: return false;
    }
  }

  void sort_by_comparison(std::span<Entry> entries, std::span<const OrderKey> order) const {
    std::sort(entries.begin(), entries.end(), [&](const Entry& left, const Entry& right) {
      cancellation_.check();
      const int sign = compare_rows(order, batch_, left.row, batch_, right.row);
      return sign != 0 ? sign < 0 : left.row < right.row;
    });
  }

  const Batch& batch_;
  const Cancellation& cancellation_;
};

}  // namespace

void sort_rows(const Batch& batch, std::span<const OrderKey> order, std::span<RowIndex> rows,
               const Cancellation& cancellation) {
  if (rows.size() < 2 || order.empty()) return;
  const ChargedArray<Entry> entries(rows.size());
  for (std::size_t index = 0; index < rows.size(); ++index) entries[index] = {0, rows[index]};
  EntrySorter(batch, cancellation).sort(entries.span(), order);
  for (std::size_t index = 0; index < rows.size(); ++index) rows[index] = entries[index].row;
}

}  // namespace sluice::execution
