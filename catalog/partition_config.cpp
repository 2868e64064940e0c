#include "catalog/partition_config.h"

#include <algorithm>
#include <utility>

#include "catalog/config_node.h"

namespace sluice {
namespace {

constexpr std::size_t kMaxLevels = 8;
constexpr std::pair<std::string_view, PartitionMethod> kMethods[] = {
    {"range", PartitionMethod::Range}, {"list", PartitionMethod::List}, {"hash", PartitionMethod::Hash}};

RelationName read_name(const std::string& text, const ConfigNode& node) {
  const std::size_t dot = text.find('.');
  if (dot == 0 || dot == std::string::npos || dot + 1 == text.size()) throw node.error("must be named as schema.table");
  return {text.substr(0, dot), text.substr(dot + 1)};
}

void read_bounds(const ConfigNode& node, PartitionMethod parent, PartitionConfig& part) {
  if (const auto from = node.find("from")) part.from = from->scalar_text();
  if (const auto to = node.find("to")) part.to = to->scalar_text();
  for (const ConfigNode& value : node.elements_of("values")) part.values.emplace_back(value.scalar_text());
  if (const auto nulls = node.find("nulls"); nulls && nulls->flag()) part.values.emplace_back(std::nullopt);
  if (const auto is_default = node.find("default")) part.is_default = is_default->flag();

  const bool has_range = part.from || part.to;
  const bool has_list = !part.values.empty();
  if (parent == PartitionMethod::Range && (has_list || has_range == part.is_default)) {
    throw node.error(R"(a part of a range needs "from" or "to", or else "default")");
  }
  if (parent == PartitionMethod::List && (has_range || has_list == part.is_default)) {
    throw node.error(R"(a part of a list needs "values" or "nulls", or else "default")");
  }
  if ((parent == PartitionMethod::Hash || parent == PartitionMethod::None) &&
      (has_range || has_list || part.is_default)) {
    throw node.error("only the parts of a range or a list have bounds");
  }
}

PartitionConfig read_part(const ConfigNode& node, PartitionMethod parent, std::size_t level) {
  node.allow_keys({"from", "to", "values", "nulls", "default", "table", "range", "list", "hash", "partitions"});
  PartitionConfig part;
  read_bounds(node, parent, part);
  const auto table = node.find("table");
  std::size_t ways = table ? 1 : 0;
  for (const auto& [key, method] : kMethods) {
    if (const auto column = node.find(key)) {
      part.method = method;
      part.column = column->text();
      ++ways;
    }
  }
  if (ways != 1 || (table && (level == 0 || node.find("partitions")))) {
    throw node.error(R"(needs one of "range", "list" and "hash" with "partitions", or, as a partition, a "table")");
  }
  if (table) {
    part.table = read_name(table->text(), *table);
    return part;
  }
  if (level == kMaxLevels)
    throw node.error(fmt::format("a table can have at most {} levels of partitions", kMaxLevels));
  const ConfigNode parts = node.at("partitions");
  for (const ConfigNode& element : parts.elements()) part.parts.push_back(read_part(element, part.method, level + 1));
  if (part.parts.empty()) throw parts.error("must not be empty");
  if (std::count_if(part.parts.begin(), part.parts.end(), [](const auto& each) { return each.is_default; }) > 1) {
    throw parts.error("only one can be the default");
  }
  return part;
}

}  // namespace

PartitionedTableConfig read_partitioned_table(const ConfigNode& node) {
  return {read_name(node.key(), node), read_part(node, PartitionMethod::None, 0)};
}

}  // namespace sluice
