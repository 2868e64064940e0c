#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/vector.h"

namespace sluice {

// The keys of the rows that an INSERT with ON CONFLICT has written so far. A key with a NULL equals no other.
class SeenKeys {
 public:
  // `keys` are the places of each unique index's columns, and outlive this.
  SeenKeys(const std::vector<std::vector<std::size_t>>& keys, std::shared_ptr<MemoryAccount> memory);

  void look_at(const Batch& rows);  // to which the row numbers below refer
  bool has(std::size_t row) const;  // under any of the indexes
  void add(std::size_t row);

 private:
  struct Key {
    std::vector<std::uint64_t> hashes;  // of the present rows
    std::unordered_multimap<std::uint64_t, std::vector<Value>> seen;
  };

  std::vector<Value> values_of(std::size_t key, std::size_t row) const;

  const std::vector<std::vector<std::size_t>>& places_;
  std::shared_ptr<MemoryAccount> memory_;
  std::vector<Key> keys_;
  Batch rows_;
  std::size_t bytes_ = 0;
  MemoryCharge charge_;
};

}  // namespace sluice
