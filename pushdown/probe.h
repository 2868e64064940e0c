#pragma once

#include <functional>
#include <string>
#include <vector>

#include "catalog/table.h"
#include "core/vector.h"
#include "pushdown/source_query.h"

namespace sluice {

struct ProbeDifference {
  std::string signature;
  std::string detail;  // "for ('é'): 2, where PostgreSQL gives 1"
};

struct ProbeReport {
  std::size_t agreed = 0;
  std::vector<ProbeDifference> differences;
  std::vector<std::string> untried;  // signatures for which no query without a table could be written
  std::string corrected_file;        // the source's capabilities without the differences; empty when there are none
};

// Runs a query at the source, and throws its error.
using QueryRunner = std::function<std::vector<Batch>(SourceQuery query)>;

// Tries each function, cast and aggregate of the source's capabilities on awkward values, and compares the results with
// the gateway's own. The queries read no table.
ProbeReport probe_capabilities(const Source& source, const QueryRunner& run);

}  // namespace sluice
