// Before: Scan(t), where t is at a source that has failed    After: no rows
// Under partial_results, the answer is the one that the query would have if that source's tables were empty.
// Must not fire on: a partitioned table, whose other partitions still count. It has been expanded.

#include <algorithm>

#include "planner/rewrites/rewrites.h"

namespace sluice {

Plan drop_absent_sources(const Plan& plan, RewriteContext& context) {
  const std::span<const std::string> absent = context.request.absent_sources;
  if (absent.empty()) return plan;
  return rewrite_upwards(plan, [&](const Plan& node) {
    const auto* scan = node->as<Scan>();
    const bool is_absent = scan != nullptr && scan->table->source &&
                           std::find(absent.begin(), absent.end(), scan->table->source->name) != absent.end();
    return is_absent ? no_rows(node->output) : node;
  });
}

}  // namespace sluice
