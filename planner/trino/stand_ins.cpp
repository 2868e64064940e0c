#include "planner/trino/stand_ins.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "catalog/config.h"
#include "core/error.h"
#include "pushdown/source_profile.h"

namespace sluice {
namespace {

constexpr int kTrinoDigits = 38;

// Empty when Trino hides or changes the column's values.
std::string_view type_in_trino(const Source& source, const TableColumn& column) {
  const auto& names = profile_of(source).types_in_trino;
  const Type type = column.type;
  if (column.retyped || type.is_array || !names.contains(column.native_type)) return {};
  if (type.is(TypeId::Numeric) &&
      (type.typmod < 0 || typmod_precision(type.typmod) > kTrinoDigits || typmod_scale(type.typmod) < 0 ||
       typmod_scale(type.typmod) > typmod_precision(type.typmod))) {
    return {};
  }
  if (type.is(TypeId::Bpchar) && type.typmod < 0) return {};
  const std::string_view name = names.at(column.native_type);
  // Trino would hand a comparison on to a source that takes different strings for equal.
  return name == "varchar" && !column.deterministic ? "collated varchar" : name;
}

bool is_lower_case(const std::string& name) {
  return std::all_of(name.begin(), name.end(), [](unsigned char c) { return c < 0x80 && !absl::ascii_isupper(c); });
}

}  // namespace

std::string obstacle_to_stand_in(const Scan& scan) {
  const Table& table = *scan.table;
  if (!is_lower_case(table.source_schema) || !is_lower_case(table.name)) return "its name is not in lower-case ASCII";
  if (table.only) return "Trino has no ONLY";
  const SourceConfig& config = *table.source->config;
  if (!config.credentials.empty() || config.requires_credential) return "its source has accounts for single users";
  if (!access_patterns(table).empty()) return "it has required filters";
  for (const int position : scan.positions) {
    const TableColumn& column = table.columns[position];
    if (type_in_trino(*table.source, column).empty())
      return fmt::format("Trino has no exact form of column {}", quoted(column.name));
  }
  return {};
}

TablePtr stand_in_for(const Table& table, const std::shared_ptr<const Source>& cluster) {
  auto stand_in = std::make_shared<Table>(table);
  stand_in->source = cluster;
  stand_in->source_catalog = table.source->config->trino_catalog;
  for (TableColumn& column : stand_in->columns) {
    column.native_type = type_in_trino(*table.source, column);
    column.character_set.clear();
    column.collation.clear();
    column.binary_order = column.deterministic = true;
  }
  return stand_in;
}

}  // namespace sluice
