#include "executor/rows/key_table.h"

#include <bit>
#include <cstring>
#include <utility>

#include "core/error.h"
#include "executor/rows/batches.h"

namespace sluice::execution {
namespace {

constexpr std::uint64_t kUpperHalf = ~std::uint64_t{0} << 32U;
constexpr std::size_t kPrefetchDistance = 16;

// Whether two values are the same bits, which spares most calls of the type's equality.
bool same_bits(Physical physical, const Vector& left, std::size_t left_row, const Vector& right,
               std::size_t right_row) {
  switch (physical) {
    case Physical::Int:
    case Physical::Float: return left.get<std::int64_t>(left_row) == right.get<std::int64_t>(right_row);
    case Physical::Bytes: {
      const auto first = left.get<std::string_view>(left_row);
      const auto second = right.get<std::string_view>(right_row);
      return first.size() == 1 && second.size() == 1 ? first[0] == second[0] : first == second;
    }
    default: {
      const auto first = left.get<Datum>(left_row);
      const auto second = right.get<Datum>(right_row);
      return std::memcmp(&first, &second, sizeof first) == 0;
    }
  }
}

}  // namespace

HashedKeys::HashedKeys(Batch keys) : batch(std::move(keys)), hashes(batch.rows) {
  for (const Vector& column : batch.columns) mix_hashes(column, hashes);
}

KeyTable::KeyTable(std::span<const Type> types, std::size_t expected_keys) {
  columns_.reserve(types.size());
  for (const Type type : types) {
    columns_.push_back({VectorBuilder(type, expected_keys), &ordering_for(type), type.physical()});
  }
  if (expected_keys != 0) reserve(expected_keys);
}

void KeyTable::reserve(std::size_t keys) {
  constexpr std::size_t kMostKeys = std::size_t{1} << 31U;
  if (keys > kMostKeys) throw SqlError(SqlState::ProgramLimitExceeded, "too many distinct keys for one hash table");
  const std::size_t capacity = std::bit_ceil(keys + keys / 2 + 2);
  if (capacity <= slots_.size()) return;
  const ChargedArray<std::uint64_t> old = std::exchange(slots_, ChargedArray<std::uint64_t>(capacity, 0));
  shift_ = std::countl_zero(capacity) + 1;
  for (const std::uint64_t entry : old) {
    if (entry == 0) continue;
    std::size_t slot = entry >> shift_;
    while (slots_[slot] != 0) slot = (slot + 1) & (capacity - 1);
    slots_[slot] = entry;
  }
}

bool KeyTable::has_plain_integers(const Batch& keys) const {
  return columns_.size() == 1 && columns_[0].physical == Physical::Int && !keys.columns[0].may_have_nulls() &&
         !columns_[0].values.view().may_have_nulls();
}

inline bool KeyTable::equals(RowIndex number, const Batch& keys, RowIndex row) const {
  const Vector* given = keys.columns.data();
  for (const KeyColumn& column : columns_) {
    const Vector& stored = column.values.view();
    const Vector& other = *given++;
    if (stored.is_null(number) || other.is_null(row)) {
      if (stored.is_null(number) != other.is_null(row)) return false;
    } else if (!same_bits(column.physical, stored, number, other, row) &&
               !column.ordering->equal(stored.datum(number), other.datum(row), stored.type())) {
      return false;
    }
  }
  return true;
}

// missing(row, the free slot where its key belongs) gives the number of a key that is not there.
template <class Equals, class Missing>
void KeyTable::look_up(const HashedKeys& keys, Selection rows, RowIndex* numbers, Equals equals,
                       Missing missing) const {
  const std::uint64_t* hashes = keys.hashes.data();
  std::uint64_t* slots = slots_.begin();
  const std::size_t mask = slots_.size() - 1;
  const unsigned shift = shift_;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (index + kPrefetchDistance < rows.size()) {
      __builtin_prefetch(slots + (hashes[rows[index + kPrefetchDistance]] >> shift));
    }
    const RowIndex row = rows[index];
    const std::uint64_t hash = hashes[row];
    for (std::size_t slot = hash >> shift;; slot = (slot + 1) & mask) {
      const std::uint64_t entry = slots[slot];
      if (entry == 0) {
        numbers[row] = missing(row, slots[slot]);
        break;
      }
      const RowIndex number = static_cast<RowIndex>(entry) - 1;
      if (((entry ^ hash) & kUpperHalf) == 0 && equals(number, row)) {
        numbers[row] = number;
        break;
      }
    }
  }
}

void KeyTable::insert(const HashedKeys& keys, Selection rows, RowIndex* numbers) {
  reserve(size_ + rows.size());
  const auto claim = [&](RowIndex row, std::uint64_t& slot) {
    slot = (keys.hashes[row] & kUpperHalf) | (size_ + 1);
    return static_cast<RowIndex>(size_++);
  };
  if (has_plain_integers(keys.batch)) {
    VectorBuilder& stored = columns_[0].values;
    const auto* given = keys.batch.columns[0].values<std::int64_t>();
    look_up(
        keys, rows, numbers,
        [&](RowIndex number, RowIndex row) { return stored.view().values<std::int64_t>()[number] == given[row]; },
        [&](RowIndex row, std::uint64_t& slot) {
          stored.append_stored(Datum::of(given[row]));
          return claim(row, slot);
        });
    return;
  }
  look_up(
      keys, rows, numbers, [&](RowIndex number, RowIndex row) { return equals(number, keys.batch, row); },
      [&](RowIndex row, std::uint64_t& slot) {
        const Vector* given = keys.batch.columns.data();
        for (KeyColumn& column : columns_) column.values.append_row(*given++, row);
        return claim(row, slot);
      });
}

void KeyTable::find(const HashedKeys& keys, Selection rows, RowIndex* numbers) const {
  const auto missing = [](RowIndex /*row*/, std::uint64_t& /*slot*/) { return kNoRow; };
  if (size_ == 0) {
    for (const RowIndex row : rows) numbers[row] = kNoRow;
  } else if (has_plain_integers(keys.batch)) {
    const auto* stored = columns_[0].values.view().values<std::int64_t>();
    const auto* given = keys.batch.columns[0].values<std::int64_t>();
    look_up(
        keys, rows, numbers, [=](RowIndex number, RowIndex row) { return stored[number] == given[row]; }, missing);
  } else {
    look_up(
        keys, rows, numbers, [&](RowIndex number, RowIndex row) { return equals(number, keys.batch, row); }, missing);
  }
}

std::vector<RowIndex> KeyTable::insert(const HashedKeys& keys) {
  std::vector<RowIndex> numbers(keys.batch.rows);
  insert(keys, all_rows(keys.batch.rows), numbers.data());
  return numbers;
}

std::vector<RowIndex> KeyTable::insert_new(const HashedKeys& keys) {
  const std::size_t first_new = size_;
  const std::vector<RowIndex> numbers = insert(keys);
  std::vector<RowIndex> rows;
  for (RowIndex row = 0; row < numbers.size(); ++row) {
    if (numbers[row] == first_new + rows.size()) rows.push_back(row);
  }
  return rows;
}

std::size_t KeyTable::footprint() const {
  std::size_t bytes = slots_.bytes();
  for (const KeyColumn& column : columns_) bytes += column.values.view().footprint();
  return bytes;
}

Batch KeyTable::keys() const {
  Batch batch{{}, size_};
  for (const KeyColumn& column : columns_) batch.columns.push_back(column.values.view());
  return batch;
}

}  // namespace sluice::execution
