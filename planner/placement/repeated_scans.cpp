#include "planner/placement/repeated_scans.h"

#include <algorithm>

namespace sluice {
namespace {

bool is_same_query(const SourceQuery& left, const SourceQuery& right) {
  return left.sql == right.sql &&
         std::equal(left.parameters.begin(), left.parameters.end(), right.parameters.begin(), right.parameters.end(),
                    [](const Value& a, const Value& b) { return a.identical(b); }) &&
         std::equal(left.columns.begin(), left.columns.end(), right.columns.begin(), right.columns.end(),
                    [](const SourceColumn& a, const SourceColumn& b) { return a.type == b.type; });
}

Step replaced(const Step& step, const std::map<Step, Step>& replacements) {
  if (const auto found = replacements.find(step); found != replacements.end()) return found->second;
  PhysicalNode node = *step;
  for (Step& input : node.inputs) input = replaced(input, replacements);
  return finished(std::move(node));
}

}  // namespace

Step share_repeated_scans(const Step& root, const std::vector<Step>& comparable, Placer& placer) {
  if (comparable.size() < 2) return root;
  const Bindings bindings{placer.context().request.session};
  std::vector<SourceQuery> queries;
  queries.reserve(comparable.size());
  for (const Step& scan : comparable) queries.push_back(scan->as<SourceScan>()->translation->render({bindings}));

  std::map<Step, Step> replacements;
  Placer::Hoisted shared;
  for (std::size_t i = 0; i < comparable.size(); ++i) {
    const Step& first = comparable[i];
    const auto read_shared = [&](const Step& scan) {
      const SharedScan reader{shared.back().first, scan->output, first->output};
      replacements[scan] = placer.make_step(reader, {}, scan->output, {scan->rows, scan->guessed, {}}, 0);
    };
    for (std::size_t j = i + 1; j < comparable.size(); ++j) {
      const bool is_same_source =
          first->as<SourceScan>()->source->name == comparable[j]->as<SourceScan>()->source->name;
      if (replacements.contains(comparable[j]) || !is_same_source || !is_same_query(queries[i], queries[j])) continue;
      if (!replacements.contains(first)) {
        shared.emplace_back(placer.context().columns.next_handle(), first);
        read_shared(first);
      }
      read_shared(comparable[j]);
    }
  }
  return shared.empty() ? root : placer.under_hoisted(replaced(root, replacements), shared);
}

}  // namespace sluice
