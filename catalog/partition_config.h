#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "catalog/model.h"

namespace sluice {

class ConfigNode;

enum class PartitionMethod : std::uint8_t { None, Range, List, Hash };

// A partitioned table or one of its parts, as the configuration has it. Bounds are in their column's text form.
struct PartitionConfig {
  // Which rows of its parent it has.
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::vector<std::optional<std::string>> values;
  bool is_default = false;

  // How it is divided further, or else the table that holds its rows.
  PartitionMethod method = PartitionMethod::None;
  std::string column;
  std::vector<PartitionConfig> parts;
  RelationName table;
};

struct PartitionedTableConfig {
  RelationName name;
  PartitionConfig root;
};

// One member of the key "partitioned_tables".
PartitionedTableConfig read_partitioned_table(const ConfigNode& node);

}  // namespace sluice
