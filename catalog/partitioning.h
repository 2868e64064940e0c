#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "catalog/table.h"
#include "core/error.h"

namespace sluice {

// A set of values of one partition key.
struct KeyBounds {
  enum class Kind : std::uint8_t { Range, Among, NotAmong, Hash };

  Kind kind = Kind::Range;
  std::size_t key = 0;  // its position in Partitioning::keys
  Type type = {};
  Value from = {};  // Range: from <= key < to, where NULL is no bound
  Value to = {};
  std::vector<Value> values = {};  // Among and NotAmong: in order, without NULL
  bool lists_null = false;
  std::uint64_t modulus = 1;  // Hash
  std::uint64_t remainder = 0;

  // Each value's type must be one for which compares_as(type) holds.
  int order(const Value& left, const Value& right) const;  // neither is NULL
  bool admits(const Value& value) const;
  bool same_as(const KeyBounds& other) const;
};

// The rows whose keys meet all of the bounds. They lie in one partition, which may have other regions too.
struct PartitionRegion {
  std::vector<KeyBounds> bounds;
  std::size_t partition = 0;
};

struct Partition {
  TablePtr table;
  std::vector<int> positions = {};                 // in it, of each column of the partitioned table
  std::optional<SqlError> problem = std::nullopt;  // why it cannot be read; it then has no table
};

// How one table is spread over many, with all levels flattened. Rows are trusted to be where their keys say.
struct Partitioning {
  std::vector<int> keys;  // positions in the partitioned table
  std::vector<Partition> partitions;
  std::vector<PartitionRegion> regions;
  std::optional<SqlError> problem;  // why no query can use the table
};

// Whether values of the two types are compared as they are stored, with no cast.
bool compares_as(Type left, Type right);

}  // namespace sluice
