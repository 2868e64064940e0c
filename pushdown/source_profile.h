#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "algebra/plan.h"

namespace sluice {

// What work costs at a source, in microseconds of elapsed time. The "costs" object of a capability file.
struct SourceCosts {
  double query = 100;          // to run any statement, besides the round trip
  double row = 0.3;            // to hand over a row
  double column = 0.05;        // and each of its values
  double byte = 0.001;         // and each of its bytes
  double scan_row = 0.1;       // to read a row in a full scan
  double operation = 0.02;     // to apply one operator or function to a row
  double index_probe = 2;      // to find one key in an index
  double index_row = 1;        // to fetch a row through an index that is not in storage order
  double key = 0.5;            // to receive one key of a dependent join, or one shipped value
  double hash_join_row = 0;    // per input row; 0 when it joins only by nested loops
  double aggregate_row = 0.2;  // per input row, with few groups
  double group = 1;            // per group
  double sort_row = 0.05;      // per row and comparison
  double parallelism = 1;      // by how much its own workers speed up a large scan
};

// What the planner needs to know of a source's capabilities without translating anything.
struct SourceProfile {
  std::vector<JoinKind> joins;
  std::size_t max_tables = 1;          // in one statement
  std::size_t max_keys_per_query = 0;  // of a dependent join; 0 when it takes no key lists
  bool takes_shipped_rows = false;
  bool splits_scans = false;             // one table can be read in ranges of pages, on several connections
  bool has_indexes = false;              // so that advice to make one can be followed
  bool takes_join_distribution = false;  // Trino's session property, for the hints REPLICATED and PARTITIONED
  // By TableColumn::native_type, the type in which a Trino cluster that reads this source gives a column unchanged.
  std::map<std::string, std::string, std::less<>> types_in_trino;
  SourceCosts costs;
};

// From the source's capability file, which is read once. Throws if that file is bad.
const SourceProfile& profile_of(const Source& source);

// Throws if the file is bad, whichever dialect its source turns out to have.
void check_capability_file(const std::string& path);

// The sets of columns, by position, of which a scan of the table must give every column of one by an equality, an IN or
// a key list. None when it can be read freely. Throws if the capability file names a column that the table lacks.
std::vector<std::vector<int>> access_patterns(const Table& table);

// The overloads of a function that only this source has. They live as long as the process.
std::vector<const Function*> source_functions(const Source& source, std::string_view name);

}  // namespace sluice
