#include "planner/trino/delegation.h"

#include <set>

#include "catalog/catalog.h"
#include "catalog/config.h"
#include "planner/estimates/sizes.h"
#include "planner/rewrites/rebuilding.h"
#include "planner/trino/stand_ins.h"

namespace sluice {
namespace {

const Source* source_of(const Plan& plan) {
  const auto* scan = plan->as<Scan>();
  return scan != nullptr ? scan->table->source.get() : nullptr;
}

bool is_seen_by_trino(const Plan& plan) {
  return source_of(plan) != nullptr && source_of(plan)->config && !source_of(plan)->config->trino_source.empty();
}

std::shared_ptr<const Source> cluster_for(const Plan& plan, const Catalog& catalog) {
  std::shared_ptr<const Source> cluster;
  contains_node(plan, [&](const Plan& node) {
    if (!is_seen_by_trino(node)) return false;
    for (const auto& schema : catalog.schemas()) {
      if (schema->source && schema->source->name == source_of(node)->config->trino_source && schema->load_error.empty())
        cluster = schema->source;
    }
    return cluster != nullptr;
  });
  return cluster;
}

// The bytes that sources hand to joins.
double joined_bytes(const Step& step, bool is_joined) {
  double bytes = is_joined && step->as<SourceScan>() != nullptr ? step->rows * default_width(step->output) : 0;
  for (const Step& input : step->inputs) bytes += joined_bytes(input, is_joined || step->as<JoinStep>() != nullptr);
  return bytes;
}

}  // namespace

bool may_delegate(const Plan& plan) { return contains_node(plan, is_seen_by_trino); }

Delegation delegate(const Plan& plan, const Catalog& catalog) {
  Delegation delegation{nullptr, cluster_for(plan, catalog), {}};
  if (!delegation.cluster) return {nullptr, nullptr, {"Not handed to Trino: it has not been reached"}};
  const std::string& cluster = delegation.cluster->name;
  std::set<std::string> sources;
  const Plan through_cluster = rewrite_upwards(plan, [&](const Plan& node) {
    if (source_of(node) != nullptr && source_of(node)->name == cluster) sources.insert(cluster);
    if (!is_seen_by_trino(node) || source_of(node)->config->trino_source != cluster) return node;
    Scan scan = *node->as<Scan>();
    if (const std::string obstacle = obstacle_to_stand_in(scan); !obstacle.empty()) {
      delegation.notes.push_back(
          fmt::format("{}.{} is not read through {}: {}", scan.table->schema, scan.table->name, cluster, obstacle));
      return node;
    }
    sources.insert(scan.table->source->name);
    scan.table = stand_in_for(*scan.table, delegation.cluster);
    return make_plan(std::move(scan));
  });
  if (sources.size() > 1) delegation.plan = through_cluster;
  return delegation;
}

bool outgrows_gateway(const Step& root, const Settings& settings) {
  return joined_bytes(root, false) > 1024.0 * static_cast<double>(settings.integer("trino_delegation_threshold"));
}

}  // namespace sluice
