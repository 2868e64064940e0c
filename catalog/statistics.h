#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/value.h"

namespace sluice {

struct CommonValue {
  Value value;
  double frequency;  // of all rows
};

// Values have the column's type.
struct ColumnStatistics {
  std::optional<double> distinct;  // a count, without NULL
  std::optional<double> null_fraction;
  std::optional<double> width;        // bytes
  std::optional<double> correlation;  // of value order with storage order, from -1 to 1
  Value min;                          // NULL when unknown
  Value max;
  std::vector<CommonValue> common_values;
  std::vector<Value> histogram;  // bounds of buckets with equal shares of the other values, in Sluice's order
};

// The number of distinct combinations of several columns.
struct ColumnGroup {
  std::vector<int> columns;
  double distinct;
};

struct TableStatistics {
  std::optional<double> rows;
  std::optional<double> pages;            // of 8 kB
  std::vector<ColumnStatistics> columns;  // one per column of the table, or none
  std::vector<ColumnGroup> groups;
  std::string origin;  // source, sample or manual
};

}  // namespace sluice
