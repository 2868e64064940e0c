#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/compare.h"
#include "executor/rows/charged_array.h"

namespace sluice::execution {

// Rows of key columns, with the hash of each.
struct HashedKeys {
  explicit HashedKeys(Batch keys);

  Batch batch;
  std::vector<std::uint64_t> hashes;
};

// Numbers distinct keys from 0, in the order of their arrival. NULLs are equal. It uses the upper half of each hash,
// which leaves the lower half for partitioning.
class KeyTable {
 public:
  explicit KeyTable(std::span<const Type> types, std::size_t expected_keys = 0);

  // These set numbers[row] for each of `rows`.
  void insert(const HashedKeys& keys, Selection rows, RowIndex* numbers);
  void find(const HashedKeys& keys, Selection rows, RowIndex* numbers) const;  // kNoRow for a missing key

  std::vector<RowIndex> insert(const HashedKeys& keys);  // the number of each row
  // Returns the rows that brought a key that the table did not have.
  std::vector<RowIndex> insert_new(const HashedKeys& keys);

  std::size_t size() const { return size_; }
  std::size_t footprint() const;
  Batch keys() const;  // by number; valid until the next insertion

 private:
  struct KeyColumn {
    VectorBuilder values;
    const Ordering* ordering;
    Physical physical;
  };

  void reserve(std::size_t keys);
  bool has_plain_integers(const Batch& keys) const;
  bool equals(RowIndex number, const Batch& keys, RowIndex row) const;
  template <class Equals, class Missing>
  void look_up(const HashedKeys& keys, Selection rows, RowIndex* numbers, Equals equals, Missing missing) const;

  std::vector<KeyColumn> columns_;
  ChargedArray<std::uint64_t> slots_;  // the upper half of a hash, then the key's number plus 1; 0 when free
  unsigned shift_ = 0;                 // takes a hash to its first slot
  std::size_t size_ = 0;
};

}  // namespace sluice::execution
