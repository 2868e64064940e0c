#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "planner/hint_book.h"
#include "planner/partition_pruning.h"
#include "planner/planner.h"

namespace sluice {

// What the rewrites and the placement of one query share.
struct RewriteContext {
  ColumnFactory& columns;
  const PlanRequest& request;
  ColumnSet result;  // the columns that the query must give
  HintBook hints;
  std::vector<PartitionChoice> partition_choices = {};
  std::unordered_map<ColumnId, PartitionKey> partition_keys = {};

  // Adds to the planner's debug log, if there is one; `text` is called only then.
  void log(const std::function<std::string()>& text) const {
    if (request.debug_log != nullptr) request.debug_log->push_back(text());
  }
};

}  // namespace sluice
