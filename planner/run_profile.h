#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sluice {

// What one node of a physical plan did in one run.
struct NodeProfile {
  std::uint64_t loops = 0;  // 0 if it never ran
  std::uint64_t rows = 0;   // over all loops
  std::uint64_t batches = 0;
  std::uint32_t workers = 0;
  double first_row_ms = 0;  // from its start
  double total_ms = 0;      // from its start to its last row
  double own_ms = 0;        // of work in this node, over all workers
  double wait_ms = 0;       // for a source
  std::uint64_t peak_memory = 0;
  std::uint64_t spilled_bytes = 0;
  std::string strategy;  // of a join, a sort or a key filter, as it really ran

  // Source scans.
  std::uint64_t queries = 0;
  std::uint64_t bytes = 0;
  std::uint64_t keys_sent = 0;
  std::string first_sql;

  std::vector<std::uint64_t> worker_rows;  // of each worker that has ended, when there were several

  // At this moment.
  bool running = false;
  std::uint64_t rows_in_last_second = 0;
  std::uint64_t memory = 0;
};

using RunProfile = std::vector<NodeProfile>;  // by PhysicalNode::id

}  // namespace sluice
